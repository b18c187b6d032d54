# The program of docs/tutorial.md. It is a project of its own, not a part of Strata's build.
cmake_minimum_required(VERSION 3.16)
project(photo C)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-O3 -g)
add_executable(photo main.c image.c)
