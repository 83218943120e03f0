/* What the programs that crash share. A comment that begins with @NAME marks a line for the tests. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A function that the compiler may not inline, clone or merge. */
#ifdef __clang__
#define NOINLINE __attribute__((noinline))
#else
#define NOINLINE __attribute__((noipa))
#endif
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Keeps a value alive. Behind a call, it also keeps that from becoming a jump. */
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

/* A null pointer that the compiler cannot see through. */
static int *volatile null_pointer __attribute__((unused));
