/* A program logs each expression with the value that it has itself, as "ask EXPRESSION<tab>VALUE". */
#pragma once

#include <stdio.h>

#define ASK_AS(expression, ...) (printf("ask %s\t", expression), printf(__VA_ARGS__), putchar('\n'))
#define ASK_SIGNED(...) ASK_AS(#__VA_ARGS__, "%lld", (long long)(__VA_ARGS__))
#define ASK_UNSIGNED(...) ASK_AS(#__VA_ARGS__, "%llu", (unsigned long long)(__VA_ARGS__))
#define ASK_REAL(...) ASK_AS(#__VA_ARGS__, "%.15g", (double)(__VA_ARGS__))
#define ASK_TRUTH(...) ASK_AS(#__VA_ARGS__, "%s", (__VA_ARGS__) ? "true" : "false")
#define ASK_POINTER(name, ...) ASK_AS(#__VA_ARGS__, "%p%s", (const void *)(__VA_ARGS__), name)

/* Keeps a variable, with its value, up to here. */
#define KEEP(variable) __asm__ volatile("" : : "r"(&(variable)) : "memory")
