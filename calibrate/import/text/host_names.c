#include "calibrate/import/text/host_names.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

gp_word gp_host_named(const char *name, size_t length)
{
    const bool has_domain = isalpha((unsigned char)*name) && gp_name_length(name, "-._") >= length;
    const char *dot = has_domain ? memchr(name, '.', length) : NULL;
    return gp_word_of(name, dot ? (size_t)(dot - name) : length);
}

bool gp_is_ip_address(const char *word)
{
    struct in6_addr address;
    return inet_pton(strchr(word, ':') ? AF_INET6 : AF_INET, word, &address) == 1;
}

bool gp_is_device_name(const char *word)
{
    static const char *const STEMS[] = {
        "mlx4_",  "mlx5_", "mlx5_bond_", "mlx5_ib", "mlx5_roce", "mlx",  "bnxt_re", "irdma",
        "ionic_", "hfi1_", "qib",        "mthca",   "rxe",       "siw",  "efa_",    "rdma",
        "roce",   "rocep", "rdmap",      "ib",      "ibp",       "ibs",  "eth",     "ens",
        "enp",    "eno",   "bond",       "hca",     "nic",       "port", "rail",    "dev"};
    const bool has_digit = strpbrk(word, DIGITS);
    const int first = tolower((unsigned char)*word);
    for (size_t i = 0; has_digit && i < GP_COUNT(STEMS); i++) {
        const char *number = first == *STEMS[i] ? gp_scan(word, STEMS[i]) : NULL;
        if (!number || !isdigit((unsigned char)*number))
            continue;
        /* "dev01" and "rdma-7" are as likely to be hosts. */
        const bool is_padded = *number == '0' && isdigit((unsigned char)number[1]);
        if (!is_padded && !number[strspn(number, DIGITS "sfnp:/")])
            return true;
    }
    return false;
}

bool gp_may_be_host(const char *word)
{
    return gp_is_ip_address(word) ||
           (isalpha((unsigned char)*word) && strpbrk(word, DIGITS) &&
            !word[gp_name_length(word, "-._")] && !gp_is_device_name(word));
}

int gp_compare_name_forms(const char *a, const char *b)
{
    for (;;) {
        const size_t digits = strspn(a, DIGITS), other_digits = strspn(b, DIGITS);
        const int own = digits ? '0' : tolower((unsigned char)*a),
                  other = other_digits ? '0' : tolower((unsigned char)*b);
        if (own != other || !own)
            return own - other;
        a += digits ? digits : 1;
        b += other_digits ? other_digits : 1;
    }
}

size_t gp_first_of_two_names(const char *text, size_t length)
{
    for (size_t at = 1; at < length && isalpha((unsigned char)*text); at++)
        if (text[at] == '-' && isdigit((unsigned char)text[at - 1]) &&
            !gp_compare_name_forms(gp_word_of(text, at).text,
                                   gp_word_of(text + at + 1, length - at - 1).text))
            return at;
    return length;
}
