/* Seeded chance, the same on every machine. */
#ifndef GP_SIM_ENGINE_RANDOM_H
#define GP_SIM_ENGINE_RANDOM_H

#include <stdint.h>

/* SplitMix64's finaliser: each bit of the result depends on every bit of `value`. */
static inline uint64_t gp_mix(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

/* From 0 up to, but not, 1. Any value is a seed for `state`. */
static inline double gp_random_share(uint64_t *state)
{
    return (double)(gp_mix(*state += 0x9e3779b97f4a7c15U) >> 11) * 0x1p-53;
}

#endif
