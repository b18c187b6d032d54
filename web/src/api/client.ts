import type { Failure } from "./types";

export type Query = Record<string, string | number | undefined>;

export const token = new URLSearchParams(location.search).get("token") ?? "";
const pageId = Math.random().toString(36).slice(2);

export class ApiError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof ApiError) return error.failure;
  return { status: "internal", message: String(error) };
}

export function searchOf(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
}

/** The server stops work on a request when a later one comes on the same channel. */
export function channel(name: string): Query {
  return { channel: `${pageId}-${name}` };
}

async function request(path: string, query: Query, init: RequestInit): Promise<Response> {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`api/${path}?${searchOf(query)}`, { ...init, headers }).catch(() => {
    throw new ApiError({ status: "offline", message: "The server has stopped." });
  });
  if (response.ok) return response;
  throw new ApiError(((await response.json()) as { error: Failure }).error);
}

export async function fetchJson<T>(path: string, query: Query, init: RequestInit = {}): Promise<T> {
  return (await request(path, query, init)).json() as Promise<T>;
}

export async function fetchText(path: string, query: Query, signal: AbortSignal): Promise<string> {
  return (await request(path, query, { signal })).text();
}

/** Reads a JSON array that has an item on each line, and yields the items that have arrived. */
export async function* fetchItems<T>(path: string, query: Query, signal: AbortSignal) {
  const { body } = await request(path, query, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let piece = await reader?.read(); piece?.value; piece = await reader?.read()) {
    const lines = (pending + piece.value).split("\n");
    pending = lines.pop() ?? "";
    yield lines.filter((line) => line !== "]").map((line) => JSON.parse(line.slice(1)) as T);
  }
}
