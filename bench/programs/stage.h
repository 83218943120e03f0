/* A stage is a function that calls the next stage of a plan, directly or through an inlined function.
 * A word of a plan is twice a stage's number, plus one for the inlined way. */
#pragma once

typedef long stage(const unsigned *plan);

#ifdef __cplusplus
extern "C" {
#endif
extern stage *stages[];

/* `unit` is a letter and a number, and the unit's stages take the places from number * count on. */
void enlist(const char *unit, stage *const *functions, unsigned count);
#ifdef __cplusplus
}
#endif

/* The comment for the assembler keeps the compiler from merging two calls, or making one a jump. */
#define CALL_NEXT(plan, mark)                                    \
	({                                                       \
		long result = stages[(plan)[1] / 2]((plan) + 1); \
		__asm__ volatile("/* " #mark " */");             \
		result;                                          \
	})
