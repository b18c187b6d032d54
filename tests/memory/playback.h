/* Stands in for running a toolchain's programs, so that thousands of compiles take no time. Each
 * command really runs once; after that, what it printed and wrote is played back. */
#pragma once

/* Call it when a source file has changed. */
void playback_forget(void);
