#include "calibrate/api/caller.h"

#include <ctype.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>

#include "sim/present/json/prediction.h"

/* Declared here, since clang-tidy cannot read GCC's omp.h. */
int omp_get_max_threads(void);
void omp_set_num_threads(int count);

gp_status gp_caller_enter(gp_caller *caller, unsigned threads, gp_error *error)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return GP_NO_MEMORY(error);
    *caller = (gp_caller){uselocale(LC_GLOBAL_LOCALE), omp_get_max_threads()};
    /* OpenMP's workers have the program's locale, which must not read "0.5" or "PIX" otherwise. */
    if (strcmp(nl_langinfo(RADIXCHAR), ".") != 0 || tolower('I') != 'i')
        threads = 1;
    if (threads && threads < (unsigned)caller->threads)
        omp_set_num_threads((int)threads);
    uselocale(plain);
    return GP_OK;
}

gp_status gp_caller_leave(const gp_caller *caller, gp_status status)
{
    omp_set_num_threads(caller->threads);
    freelocale(uselocale(caller->locale));
    return status;
}

char *gp_caller_json_text(const json_t *json)
{
    const size_t length = json ? json_dumpb(json, NULL, 0, GP_JSON_LAYOUT) : 0;
    char *text = length ? calloc(length + 1, 1) : NULL;
    if (text && json_dumpb(json, text, length, GP_JSON_LAYOUT) == length)
        return text;
    free(text);
    return NULL;
}
