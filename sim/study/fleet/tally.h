/* Counts and indexes, kept under keys that are a few numbers and names. */
#ifndef GP_SIM_STUDY_FLEET_TALLY_H
#define GP_SIM_STUDY_FLEET_TALLY_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/status.h"

/* A key is held as its 64-bit hash. Among a million, two agree once in 30 million fleets. */
typedef uint64_t gp_key;

/* The name keeps one use of a tally apart from another. */
#define GP_KEY(name, ...)                                                                          \
    gp_key_of(name, (const double[]){__VA_ARGS__},                                                 \
              sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
gp_key gp_key_of(const char *name, const double *numbers, size_t count);

/* A key, or a text, as one number of another key.  */
double gp_key_number(gp_key key);
double gp_text_number(const char *text);

/* Zero it to start. A failed allocation loses the key, and is remembered. */
typedef struct gp_tally {
    struct gp_tally_slot *slots;
    size_t count, capacity, lost;
    bool has_failed;
} gp_tally;

/* The key's count, which starts at 0. It stays in place only until the next call. */
size_t *gp_tally_at(gp_tally *tally, gp_key key);
size_t gp_tally_get(const gp_tally *tally, gp_key key);

/* The index that the key got when it was first seen. A new key gets `next`. */
uint32_t gp_tally_index(gp_tally *tally, gp_key key, size_t next);

/* Counts a vote for `value` in a poll, on behalf of `voter`. */
void gp_tally_vote(gp_tally *tally, gp_key poll, double value, size_t voter);
size_t gp_tally_votes(const gp_tally *tally, gp_key poll, double value);
size_t gp_tally_turnout(const gp_tally *tally, gp_key poll);

/* A voter for the commonest value. False if there were no votes. */
bool gp_tally_winner(const gp_tally *tally, gp_key poll, size_t *voter);

/* Frees it, and fails if a key was lost. */
gp_status gp_tally_end(gp_tally *tally, gp_error *error);

#endif
