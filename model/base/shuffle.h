/* Seeded shuffles. A seed must keep its order from release to release. It is the order that GSL's
 * gsl_ran_shuffle gives with MT19937, but the shared library may not link GSL, which is GPL. */
#ifndef GP_MODEL_BASE_SHUFFLE_H
#define GP_MODEL_BASE_SHUFFLE_H

#include <stddef.h>
#include <stdint.h>

enum { GP_TWISTER_WORDS = 624 };

/* The Mersenne Twister of Matsumoto and Nishimura (1998), with their seeding of 2002. */
typedef struct gp_twister {
    uint32_t words[GP_TWISTER_WORDS];
    size_t next;
} gp_twister;

void gp_twister_seed(gp_twister *twister, uint32_t seed);
void gp_shuffle(gp_twister *twister, uint32_t *items, uint32_t count);

#endif
