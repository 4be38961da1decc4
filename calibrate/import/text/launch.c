#include "calibrate/import/text/launch.h"

#include <ctype.h>
#include <string.h>

gp_word gp_host_pair(const char *one, const char *other)
{
    const int order = strcmp(one, other);
    const bool has_variable = strchr(one, '$') || strchr(other, '$'); /* it may be any host */
    if (!*one || !*other || order == 0 || has_variable ||
        strlen(one) + 1 + strlen(other) >= GP_NAME_BYTES)
        return (gp_word){""};
    return gp_word_of(gp_text_of("%s %s", order < 0 ? one : other, order < 0 ? other : one).text,
                      GP_NAME_BYTES);
}

const char *gp_launch_host_list(const char *text)
{
    static const char *const OPTIONS[] = {"-H ", "-host ", "--host ", "-hosts ", NULL};
    while (*text && !gp_starts_with_any(text, OPTIONS))
        text = gp_next_word(text);
    return gp_next_word(text);
}

/* Of a list such as "node1:8,node2:8". */
static gp_word pair_in(const char *list)
{
    gp_word names[2] = {0};
    for (bool has_more = true; has_more; list++) {
        const gp_word name = gp_word_of(list, strcspn(list, ",: "));
        gp_word *place = &names[*names[0].text && strcmp(names[0].text, name.text) != 0];
        if (*place->text && strcmp(place->text, name.text) != 0)
            return (gp_word){""};
        *place = name;
        list += strcspn(list, ", ");
        has_more = *list == ',';
    }
    return gp_host_pair(names[0].text, names[1].text);
}

/* The binder's name, with its options and their numbers. */
static gp_word binding_at(const char *word)
{
    const char *end = gp_next_word(word);
    while (*end == '-' || isdigit((unsigned char)*end))
        end = gp_next_word(end);
    return gp_word_of(word, (size_t)(end - word) - (end[-1] == ' '));
}

void gp_launch_note(gp_launch *launch, const char *text)
{
    static const char *const BINDERS[] = {"taskset ", "numactl ", NULL};
    const char *list = gp_launch_host_list(text);
    if (*list && !*launch->hosts.text)
        launch->hosts = pair_in(list);
    for (const char *word = text; *word; word = gp_next_word(word))
        if (gp_starts_with_any(word, BINDERS))
            launch->binding = binding_at(word);
}

/* The end of a long path is what tells two installations apart. */
void gp_launch_note_program(gp_launch *launch, const char *word)
{
    word += strncmp(word, "./", 2) == 0 ? 2 : 0;
    const char *slash = memrchr(word, '/', strcspn(word, " "));
    if (!slash)
        return;
    const char *start = slash - word < GP_NAME_BYTES ? word : slash - (GP_NAME_BYTES - 1);
    launch->folder = gp_word_of(start, (size_t)(slash - start));
}
