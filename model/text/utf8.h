/* Telling UTF-8 from other bytes, which users' files and paths may hold. */
#ifndef GP_MODEL_TEXT_UTF8_H
#define GP_MODEL_TEXT_UTF8_H

#include <stdbool.h>

bool gp_is_utf8(const char *text);

#endif
