# What the README and the manual look at. It is a project of its own, not a part of Strata's build.
cmake_minimum_required(VERSION 3.16)
project(mixer C)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-O3 -g)
add_executable(mixer main.c mix.c)
