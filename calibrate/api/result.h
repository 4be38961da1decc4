/* What a command leaves for the library's caller. */
#ifndef GP_CALIBRATE_API_RESULT_H
#define GP_CALIBRATE_API_RESULT_H

#include "goodput/goodput.h"
#include "model/base/strings.h"
#include "model/io/json.h"

struct gp_result {
    json_t *json;
    char *text; /* of the JSON */
    gp_strings warnings;
    bool is_met;
};

#endif
