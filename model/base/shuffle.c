#include "model/base/shuffle.h"

enum { MIDDLE_WORD = 397, SEED_FOR_ZERO = 4357 };

void gp_twister_seed(gp_twister *twister, uint32_t seed)
{
    uint32_t *words = twister->words;
    words[0] = seed ? seed : SEED_FOR_ZERO;
    for (uint32_t i = 1; i < GP_TWISTER_WORDS; i++)
        words[i] = 1812433253U * (words[i - 1] ^ words[i - 1] >> 30) + i;
    twister->next = 0;
}

static uint32_t draw(gp_twister *twister)
{
    uint32_t *words = twister->words;
    const size_t at = twister->next;
    twister->next = (at + 1) % GP_TWISTER_WORDS;
    const uint32_t joined = (words[at] & 0x80000000U) | (words[twister->next] & 0x7fffffffU);
    words[at] =
        words[(at + MIDDLE_WORD) % GP_TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1 ? 0x9908b0dfU : 0);
    uint32_t tempered = words[at] ^ words[at] >> 11;
    tempered ^= tempered << 7 & 0x9d2c5680U;
    tempered ^= tempered << 15 & 0xefc60000U;
    return tempered ^ tempered >> 18;
}

void gp_shuffle(gp_twister *twister, uint32_t *items, uint32_t count)
{
    for (uint32_t left = count; left > 1; left--) {
        uint32_t chosen = left;
        while (chosen >= left) /* so that every item is as likely */
            chosen = draw(twister) / (UINT32_MAX / left);
        const uint32_t item = items[chosen];
        items[chosen] = items[left - 1];
        items[left - 1] = item;
    }
}
