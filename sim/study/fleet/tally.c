#include "sim/study/fleet/tally.h"

#include <stdlib.h>
#include <string.h>

typedef struct gp_tally_slot {
    gp_key key; /* 0 if it is free */
    size_t count;
} slot;

/* A poll's own figures are kept at these distances from its key. */
enum { TURNOUT = 2, MOST_VOTES = 4, WINNER = 6 };

/* SplitMix64's finaliser. */
static gp_key mixed(gp_key key, uint64_t more)
{
    key = (key ^ more) + 0x9E3779B97F4A7C15U;
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9U;
    key = (key ^ key >> 27) * 0x94D049BB133111EBU;
    return key ^ key >> 31;
}

gp_key gp_key_of(const char *name, const double *numbers, size_t count)
{
    gp_key key = 0;
    for (; *name; name++)
        key = mixed(key, (unsigned char)*name);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        key = mixed(key, bits);
    }
    return key | 1;
}

double gp_key_number(gp_key key)
{
    return (double)(key >> 11);
}

double gp_text_number(const char *text)
{
    return gp_key_number(gp_key_of(text, NULL, 0));
}

static slot *find(const gp_tally *tally, gp_key key)
{
    size_t place = (key >> 1) & (tally->capacity - 1);
    while (tally->slots[place].key && tally->slots[place].key != key)
        place = (place + 1) & (tally->capacity - 1);
    return &tally->slots[place];
}

static bool grow(gp_tally *tally)
{
    gp_tally larger = *tally;
    larger.capacity = tally->capacity ? 2 * tally->capacity : 1024;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < tally->capacity; i++)
        if (tally->slots[i].key)
            *find(&larger, tally->slots[i].key) = tally->slots[i];
    free(tally->slots);
    *tally = larger;
    return true;
}

size_t *gp_tally_at(gp_tally *tally, gp_key key)
{
    if (3 * tally->count >= 2 * tally->capacity && !grow(tally)) {
        tally->has_failed = true;
        tally->lost = 0;
        return &tally->lost;
    }
    slot *found = find(tally, key);
    tally->count += !found->key;
    found->key = key;
    return &found->count;
}

size_t gp_tally_get(const gp_tally *tally, gp_key key)
{
    return tally->capacity ? find(tally, key)->count : 0;
}

uint32_t gp_tally_index(gp_tally *tally, gp_key key, size_t next)
{
    size_t *from_one = gp_tally_at(tally, key);
    if (!*from_one)
        *from_one = next + 1;
    return (uint32_t)(*from_one - 1);
}

void gp_tally_vote(gp_tally *tally, gp_key poll, double value, size_t voter)
{
    const size_t votes = ++*gp_tally_at(tally, GP_KEY("", gp_key_number(poll), value));
    ++*gp_tally_at(tally, poll + TURNOUT);
    if (votes <= gp_tally_get(tally, poll + MOST_VOTES))
        return;
    *gp_tally_at(tally, poll + MOST_VOTES) = votes;
    *gp_tally_at(tally, poll + WINNER) = voter + 1;
}

size_t gp_tally_votes(const gp_tally *tally, gp_key poll, double value)
{
    return gp_tally_get(tally, GP_KEY("", gp_key_number(poll), value));
}

size_t gp_tally_turnout(const gp_tally *tally, gp_key poll)
{
    return gp_tally_get(tally, poll + TURNOUT);
}

bool gp_tally_winner(const gp_tally *tally, gp_key poll, size_t *voter)
{
    const size_t from_one = gp_tally_get(tally, poll + WINNER);
    if (from_one)
        *voter = from_one - 1;
    return from_one;
}

gp_status gp_tally_end(gp_tally *tally, gp_error *error)
{
    const bool has_failed = tally->has_failed;
    free(tally->slots);
    *tally = (gp_tally){0};
    return has_failed ? GP_NO_MEMORY(error) : GP_OK;
}
