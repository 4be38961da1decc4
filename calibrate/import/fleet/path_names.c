#include "calibrate/import/fleet/path_names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "calibrate/import/fleet/path_words.h"
#include "calibrate/import/text/host_names.h"

#define DIGITS "0123456789"

static const char GROUPS[] = "rack pod su row chassis cabinet leaf switch sw group partition";

typedef struct form {
    size_t words;  /* that have it */
    bool is_mixed; /* one of them stands beside different words in different paths */
} form;

typedef struct word_use {
    size_t paths;
    gp_word neighbour; /* the first word of another form, in the first of them */
} word_use;

static gp_status compile(gp_path_naming *naming, const char *pattern, gp_error *error)
{
    enum { MOST_BYTES = 200, MOST_GROWTH = 8 };
    char regex[MOST_GROWTH * MOST_BYTES];
    char *end = stpcpy(regex, "(^|/)");
    size_t fields = 0, stars = 0;
    const char *at = pattern, *rest;
    for (; *at && at - pattern < MOST_BYTES - 1 && fields + stars < GP_MAX_PATTERN_FIELDS; at++) {
        if ((rest = gp_scan(at, "{host}")) || (rest = gp_scan(at, "{peer}")) ||
            (rest = gp_scan(at, "{device}"))) {
            naming->fields[fields++] = (char)tolower((unsigned char)at[1]);
            /* A device's name holds underscores, and so a host's beside it must not. */
            const bool is_device = naming->fields[fields - 1] == 'd';
            end = stpcpy(end, !is_device && *rest == '_' ? "([^/_]+)" : "([^/]+)");
            at = rest - 1;
        } else if (*at == '{' || *at == '}') {
            break;
        } else {
            stars += *at == '*';
            end += sprintf(end,
                           *at == '*'                   ? "[^/]%c"
                           : strchr(".[\\()+?|^$", *at) ? "\\%c"
                                                        : "%c",
                           *at);
        }
    }
    memcpy(end, "$", sizeof "$");
    if (*at || !strchr(naming->fields, 'h') || regcomp(&naming->pattern, regex, REG_EXTENDED) != 0)
        return GP_REFUSE(
            error,
            "--names: '%.100s' is neither 'text' nor the end of a path with {host}, and "
            "perhaps {peer}, {device} and *, such as 'bw_{host}_*.log'",
            pattern);
    naming->has_pattern = true;
    return GP_OK;
}

gp_status gp_path_naming_start(gp_path_naming *naming, const char *pattern, gp_error *error)
{
    *naming = (gp_path_naming){.is_off = pattern && strcasecmp(pattern, "text") == 0,
                               .known_forms = {.compare = gp_compare_name_forms},
                               .forms = {sizeof(form), gp_compare_name_forms},
                               .words = {sizeof(word_use)}};
    return pattern && !naming->is_off ? compile(naming, pattern, error) : GP_OK;
}

gp_status gp_path_naming_know(gp_path_naming *naming, const char *host, gp_error *error)
{
    const bool is_number = !host[strspn(host, DIGITS)]; /* which any round or date would match */
    return is_number || gp_lookup_enter(&naming->known_forms, host) ? GP_OK : GP_NO_MEMORY(error);
}

bool gp_path_naming_knows(const gp_path_naming *naming, const char *word)
{
    return gp_lookup_find(&naming->known_forms, word) != NULL;
}

/* Those below the folder that all files share, or failing any, that folder's own. */
static gp_path_words words_of(const gp_path_naming *naming, const char *path, size_t shared_bytes)
{
    const gp_path_words words = gp_path_words_of(path + shared_bytes, &naming->known_forms);
    if (words.count || shared_bytes < 2)
        return words;
    const char *slash = memrchr(path, '/', shared_bytes - 1);
    return gp_path_words_of(slash ? slash + 1 : path, &naming->known_forms);
}

static gp_status learn_word(gp_path_naming *naming, const gp_path_words *words, const char *word,
                            gp_error *error)
{
    form *own = gp_lookup_enter(&naming->forms, word);
    word_use *use = gp_lookup_enter(&naming->words, word);
    if (!own || !use)
        return GP_NO_MEMORY(error);
    gp_word neighbour = {""};
    for (size_t i = words->count; i-- > 0;)
        if (gp_may_be_host(words->items[i].name.text) &&
            gp_compare_name_forms(words->items[i].name.text, word) != 0)
            neighbour = words->items[i].name;
    own->words += use->paths++ == 0;
    use->neighbour = *use->neighbour.text ? use->neighbour : neighbour;
    own->is_mixed |= *neighbour.text && strcmp(use->neighbour.text, neighbour.text) != 0;
    return GP_OK;
}

static gp_path_names match(const gp_path_naming *naming, const char *path)
{
    gp_path_names names = {.is_sure = true, .is_usual = true};
    regmatch_t groups[GP_MAX_PATTERN_FIELDS + 2];
    if (regexec(&naming->pattern, path, GP_COUNT(groups), groups, 0) != 0)
        return (gp_path_names){0};
    for (size_t i = 0; naming->fields[i]; i++) {
        const regmatch_t group = groups[i + 2];
        const gp_word word = gp_host_named(path + group.rm_so, (size_t)(group.rm_eo - group.rm_so));
        gp_word *field =
            naming->fields[i] == 'd' ? &names.device : &names.hosts[naming->fields[i] == 'p'];
        const bool adds = *field->text && strcmp(field->text, word.text) != 0;
        *field = adds ? gp_word_of(gp_text_of("%s-%s", field->text, word.text).text, GP_NAME_BYTES)
                      : word;
    }
    return names;
}

static form form_of(const gp_path_naming *naming, const char *word)
{
    const form *own = gp_lookup_find(&naming->forms, word);
    return own ? *own : (form){0};
}

/* From the least likely to be a host's name. */
typedef enum standing {
    NO_NAME,
    LONE_WORD,
    CONSTANT_NAME,
    VARYING_NUMBER,
    VARYING_WORD,
    RARE_NAME,
    GPU_INDEX,
    VARYING_NAME,
    USUAL_NAME,
    KNOWN_NAME
} standing;

static standing standing_of(const gp_path_naming *naming, const gp_path_word *word, bool is_learnt)
{
    const char *name = word->name.text;
    const word_use *use = is_learnt ? gp_lookup_find(&naming->words, name) : NULL;
    /* A few other files may lie among the logs. */
    const bool is_constant = use && 4 * use->paths > 3 * naming->path_count;
    const bool varies = !is_learnt || form_of(naming, name).words > 1;
    if (word->is_known)
        return KNOWN_NAME;
    if (gp_has_stem(name, GROUPS))
        return NO_NAME;
    if (!strpbrk(name, DIGITS))
        return is_constant ? LONE_WORD : VARYING_WORD;
    if (!gp_may_be_host(name) && isdigit((unsigned char)*name))
        return varies ? VARYING_NUMBER : NO_NAME;
    if (!varies)
        return is_constant ? CONSTANT_NAME : RARE_NAME;
    if (gp_scan(name, "gpu%n$", NULL) && strlen(name) == strlen("gpu0"))
        return GPU_INDEX;
    return gp_is_usual_host_name(name) ? USUAL_NAME : VARYING_NAME;
}

/* Of words of two forms, the host is the one that alone tells the files apart. */
static bool outranks(const gp_path_naming *naming, const char *a, const char *b)
{
    const form own = form_of(naming, a);
    return own.words > form_of(naming, b).words && !own.is_mixed;
}

/* "n001" under two racks may be two hosts, and "gpu005-3" a host or its third round. */
static gp_word rival_of(const gp_path_naming *naming, const gp_path_words *words,
                        const gp_path_word *host)
{
    const char *name = host->name.text, *number = name + strcspn(name, DIGITS "-");
    for (size_t i = 0; i < words->count; i++)
        if (gp_has_stem(words->items[i].name.text, GROUPS) && form_of(naming, name).is_mixed &&
            form_of(naming, words->items[i].name.text).words > 1)
            return words->items[i].name;
    const char *last = number + strspn(number, DIGITS);
    const bool may_count = !host->is_known && *number == '0' && last - number > 1 && *last == '-' &&
                           isdigit((unsigned char)last[1]) && !last[2];
    return gp_word_of(name, may_count ? (size_t)(last - name) : 0);
}

static gp_path_names choose(const gp_path_naming *naming, const gp_path_words *words,
                            bool is_learnt)
{
    const gp_path_word *best[GP_MAX_PATH_WORDS];
    size_t count = 0;
    standing top = CONSTANT_NAME;
    gp_path_names names = {.device = words->device};
    for (const gp_path_word *word = words->items; word != words->items + words->count; word++) {
        const standing own = standing_of(naming, word, is_learnt);
        if (word->follows_to && word != words->items && own > NO_NAME &&
            standing_of(naming, word - 1, is_learnt) > NO_NAME &&
            gp_may_be_host(word->name.text) == gp_may_be_host(word[-1].name.text))
            return (gp_path_names){{word[-1].name, word->name}, words->device, .is_sure = true};
        /* "gpu9" is a host beside "gpu10", but an index beside "gpu010". */
        const bool is_alike = count &&
                              !gp_compare_name_forms(best[0]->name.text, word->name.text) &&
                              !strstr(best[0]->name.text, "u0") == !strstr(word->name.text, "u0");
        count = own > top && !is_alike ? 0 : count;
        if (own >= top || is_alike)
            best[count++] = word;
        top = own > top ? own : top;
    }
    if (!count)
        return names;
    const char *first = best[0]->name.text, *last = best[count - 1]->name.text;
    const bool is_pair = count == 2 && top >= GPU_INDEX &&
                         (top == KNOWN_NAME || !gp_compare_name_forms(first, last));
    const bool is_last =
        count == 2 && (is_pair ? best[1]->is_client : outranks(naming, last, first));
    const bool is_settled =
        count == 1 || is_pair || is_last || (count == 2 && outranks(naming, first, last));
    const gp_word rival = is_settled ? rival_of(naming, words, best[is_last]) : best[1]->name;
    if (*rival.text)
        return (gp_path_names){.rivals = {best[is_last]->name, rival}};
    names.hosts[GP_NEAR] = best[is_last]->name;
    names.hosts[GP_PEER] = is_pair ? best[!is_last]->name : (gp_word){""};
    names.is_usual = top >= USUAL_NAME;
    names.is_sure = top > CONSTANT_NAME && top != VARYING_WORD && top != RARE_NAME;
    return names;
}

/* What a path has in place of the usual one's name, if it is otherwise the same; or empty. */
static gp_word in_usual_place(const gp_path_naming *naming, const char *path)
{
    const char *tail = naming->usual ? naming->usual + naming->usual_end : "";
    const size_t start = naming->usual_start, length = strlen(path);
    if (!naming->usual || length <= start + strlen(tail) ||
        strncmp(path, naming->usual, start) != 0 || strcmp(path + length - strlen(tail), tail) != 0)
        return (gp_word){""};
    const gp_word name = gp_word_of(path + start, length - start - strlen(tail));
    return strchr(name.text, '/') ? (gp_word){""} : name;
}

/* By Boyer and Moore's majority vote. */
static void find_usual(gp_path_naming *naming, const gp_strings *files)
{
    size_t lead = 0;
    for (size_t i = 0; !naming->has_pattern && i < files->count; i++) {
        const char *path = files->items[i];
        const gp_path_names names = gp_path_names_of(naming, path, true);
        const char *name =
            strstr(path + (names.is_sure ? naming->shared_bytes : 0), names.hosts->text);
        if (!names.is_sure || *names.hosts[GP_PEER].text || !name)
            continue;
        if (!lead) {
            naming->usual = path;
            naming->usual_start = (size_t)(name - path);
            naming->usual_end = naming->usual_start + strlen(names.hosts->text);
        }
        lead = strcmp(in_usual_place(naming, path).text, names.hosts->text) == 0
                   ? lead + 1
                   : lead - (lead > 0);
    }
}

gp_status gp_path_naming_learn(gp_path_naming *naming, const gp_strings *files, gp_error *error)
{
    const char *first = NULL;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i];
        if (strcmp(path, "-") == 0)
            continue;
        size_t shared = 0;
        for (size_t at = 0;
             path[at] && (!first || (at < naming->shared_bytes && path[at] == first[at])); at++)
            shared = path[at] == '/' ? at + 1 : shared;
        first = first ? first : path;
        naming->shared_bytes = shared;
        naming->path_count++;
    }
    for (size_t i = 0; !naming->is_off && !naming->has_pattern && i < files->count; i++) {
        if (strcmp(files->items[i], "-") == 0)
            continue;
        const gp_path_words words = words_of(naming, files->items[i], naming->shared_bytes);
        for (size_t word = 0; word < words.count; word++)
            GP_TRY(learn_word(naming, &words, words.items[word].name.text, error));
    }
    find_usual(naming, files);
    return GP_OK;
}

gp_path_names gp_path_names_of(const gp_path_naming *naming, const char *path, bool is_learnt)
{
    if (naming->is_off || strcmp(path, "-") == 0)
        return (gp_path_names){0};
    if (naming->has_pattern)
        return match(naming, path);
    const gp_path_words words = words_of(naming, path, is_learnt ? naming->shared_bytes : 0);
    const gp_path_names names = choose(naming, &words, is_learnt);
    const gp_word placed = is_learnt ? in_usual_place(naming, path) : (gp_word){""};
    const bool is_odd =
        placed.text[gp_name_length(placed.text, "-._")] && !*names.hosts[GP_PEER].text;
    const bool is_lacking =
        !*names.hosts->text && gp_may_be_host(placed.text) && !*names.rivals->text;
    return is_odd || is_lacking ? (gp_path_names){.hosts = {placed}} : names;
}

void gp_path_naming_free(gp_path_naming *naming)
{
    if (naming->has_pattern)
        regfree(&naming->pattern);
    gp_lookup_free(&naming->known_forms);
    gp_lookup_free(&naming->forms);
    gp_lookup_free(&naming->words);
}
