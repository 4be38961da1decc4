/* What fuzz targets share. */
#ifndef GP_TESTS_FUZZ_H
#define GP_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/catalogue/catalogue.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Stops the fuzzer, which then saves the input. */
#define MUST(condition) ((condition) ? (void)0 : fuzz_stop(#condition, __LINE__))

static inline _Noreturn void fuzz_stop(const char *condition, int line)
{
    fprintf(stderr, "line %d does not hold: %s\n", line, condition);
    abort();
}

static inline const gp_catalogue *fuzz_catalogue(void)
{
    static gp_catalogue catalogue;
    if (!catalogue.count)
        MUST(gp_catalogue_load(&catalogue, NULL) == GP_OK);
    return &catalogue;
}

/* The path of a file in memory that holds the bytes until the next call. */
static inline gp_text fuzz_file(const void *data, size_t size)
{
    static int file = -1;
    if (file < 0)
        file = memfd_create("fuzz", 0);
    MUST(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return gp_text_of("/dev/fd/%d", file);
}

#endif
