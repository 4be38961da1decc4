/* Telling the names of hosts from other words. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_HOST_NAMES_H
#define GP_CALIBRATE_IMPORT_TEXT_HOST_NAMES_H

#include "calibrate/import/text/scan.h"

/* The first `length` bytes of a name, without its domain, as prompts show it. An address stays
 * whole, and so does text that no host could be called. */
gp_word gp_host_named(const char *name, size_t length);

bool gp_is_ip_address(const char *word);

/* Such as "mlx5_0", "ib1" and "port2". */
bool gp_is_device_name(const char *word);

/* Whether a word is an address, or starts with a letter, has a digit, and is no device's name. */
bool gp_may_be_host(const char *word);

/* Orders names with no regard to their numbers or letter case, so that "gpu7" equals "GPU012". */
int gp_compare_name_forms(const char *a, const char *b);

/* The length of the first name in such as "gpu001-gpu002"; otherwise `length`, that of the text. */
size_t gp_first_of_two_names(const char *text, size_t length);

#endif
