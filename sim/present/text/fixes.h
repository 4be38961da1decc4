/* Fixes in words, and in the order in which to read them. */
#ifndef GP_SIM_PRESENT_TEXT_FIXES_H
#define GP_SIM_PRESENT_TEXT_FIXES_H

#include "model/base/strings.h"
#include "sim/study/tune/evaluate.h"

#define GP_NOTHING_HELPS "None of the changes that were tried."

/* "fewer virtual lanes". */
const char *gp_fix_title(gp_strings *pool, const gp_fix *fix);

/* How to apply it, in sentences. `prediction` is the one without it. */
const char *gp_fix_how(gp_strings *pool, const gp_prediction *prediction, const gp_fix *fix);

/* How to set that many data lanes, and what it does to a fabric in use. */
const char *gp_vls_instructions(gp_strings *pool, int vls);

/* "+47%", "+0%" or "x12". */
gp_text gp_gain_text(double gain);

/* The greatest gain first; but of fixes whose gains read the same, the cheapest, and a doubtful
 * one after the surer way to its gain. Returns how many of them, from the first, would help. */
size_t gp_fixes_in_reading_order(const gp_fixes *fixes, const gp_fix *order[GP_MAX_FIXES]);

#endif
