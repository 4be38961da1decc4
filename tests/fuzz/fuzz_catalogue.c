/* A user's catalogue: once it is accepted, every part can be used. */
#include <string.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A copy, since parsing the built-in parts each time would take most of the run. */
    gp_catalogue catalogue = *fuzz_catalogue();
    catalogue.parts = calloc(catalogue.capacity, sizeof *catalogue.parts);
    MUST(catalogue.parts);
    memcpy(catalogue.parts, fuzz_catalogue()->parts, catalogue.count * sizeof *catalogue.parts);
    gp_error error = {""};
    const bool is_read =
        gp_catalogue_extend(&catalogue, fuzz_file(data, size).text, &error) == GP_OK;
    MUST(is_read || *error.message);
    for (size_t i = 0; is_read && i < catalogue.count; i++) {
        gp_settings settings = {0};
        gp_part_fill(&catalogue, &catalogue.parts[i], GP_PEER, &settings);
    }
    if (is_read) {
        gp_catalogue_find_pci(&catalogue, 0x1234, 0x5678);
        gp_catalogue_typical(&catalogue, GP_PART_HCA, "XDR", NULL);
    }
    gp_catalogue_free(&catalogue);
    return 0;
}
