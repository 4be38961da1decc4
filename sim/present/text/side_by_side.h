/* InfiniBand beside RoCE, in words. */
#ifndef GP_SIM_PRESENT_TEXT_SIDE_BY_SIDE_H
#define GP_SIM_PRESENT_TEXT_SIDE_BY_SIDE_H

#include "model/base/strings.h"
#include "sim/study/plan/side_by_side.h"

/* "InfiniBand" or "RoCE". */
const char *gp_fabric_title(bool is_roce);

/* The same, with "if confirmed" where the vendor must confirm a buffer. */
const char *gp_side_title(gp_strings *pool, const gp_fabric_best *side);

/* Which is the faster, and on what that rests. */
const char *gp_side_by_side_summary(gp_strings *pool, const gp_side_by_side *result);

#endif
