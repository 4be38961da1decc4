/* nvidia-smi topo -m. It is read word by word, since its columns are ragged and mailers wrap them.
 */
#include <string.h>

#include "calibrate/import/servers/matrix.h"

enum { MAX_WRAPS = 16 }; /* lines that a mailer may make of the heading */

typedef struct smi {
    gp_draft draft;
    gp_matrix matrix;
    bool is_past_names, has_rows;
    size_t row, cells; /* the row in hand, and how many of its words have come */
} smi;

/* A terminal's underline, copied without its escape character. */
static const char *skip_underline(const char *text)
{
    const char *rest = gp_scan(text, "[4m");
    return rest ? rest : text;
}

static bool opens(const char *text)
{
    const char *rest = gp_scan(skip_underline(text), "GPU0");
    return rest && *rest == ' ' && !gp_scan(rest, " X ") &&
           (gp_scan_within(rest, "CPU Affinity") || gp_scan(rest, " GPU1 GPU2 GPU3") ||
            gp_scan_within(rest, "NIC0 NIC1") || gp_scan_within(rest, "mlx5_0 mlx5_1"));
}

static size_t find_device(const gp_matrix *matrix, const char *name)
{
    size_t index = 0;
    while (index < matrix->count && strcasecmp(matrix->devices[index].label.text, name) != 0)
        index++;
    return index;
}

static void take_name(smi *state, gp_reading *reading, gp_word word)
{
    gp_matrix *matrix = &state->matrix;
    state->is_past_names |= gp_scan(word.text, "CPU$") != NULL;
    if (state->is_past_names)
        return;
    if (matrix->count == GP_MAX_SERVER_DEVICES) {
        reading->status =
            GP_REFUSE(reading->error, "the matrix has more than %d devices, the limit",
                      GP_MAX_SERVER_DEVICES);
        return;
    }
    gp_matrix_device *device = &matrix->devices[matrix->count++];
    device->label = word;
    device->is_gpu = gp_scan(word.text, "GPU%n$", NULL);
    if (!device->is_gpu && !gp_scan(word.text, "NIC%n$", NULL))
        device->name = word;
}

static void take_cell(smi *state, gp_reading *reading, gp_word word)
{
    gp_matrix *matrix = &state->matrix;
    gp_matrix_device *device = &matrix->devices[state->row];
    const size_t column = state->cells++;
    gp_settings parsed = {0};
    if (column == matrix->count)
        device->cores = word;
    if (column >= matrix->count)
        return;
    if (column == state->row ? gp_scan(word.text, "X$") : gp_scan(word.text, "NV%n$", NULL))
        matrix->cells[state->row][column] = GP_CELL_UNKNOWN;
    else if (column != state->row &&
             gp_settings_parse(&parsed, GP_SET_PLACEMENT, word.text, GP_FROM_FILE, NULL) == GP_OK)
        matrix->cells[state->row][column] = (uint8_t)(1 + parsed.number[GP_SET_PLACEMENT]);
    else if (!reading->line->is_unfinished)
        gp_draft_drop(&state->draft, reading,
                      "nvidia-smi's row %s has '%s' under %s, which is no distance there; paste "
                      "the matrix as it was printed",
                      device->label.text, word.text, matrix->devices[column].label.text);
    else
        state->cells--;
    device->has_row = state->cells == matrix->count;
}

/* Whether a line that starts with this word is the rest of the one before. */
static bool goes_on(const smi *state, const char *word)
{
    gp_settings parsed = {0};
    if (!state->has_rows)
        return true;
    if (state->cells >= state->matrix.count)
        return state->cells == state->matrix.count && gp_scan(word, "%n", NULL);
    return gp_scan(word, "X$") || gp_scan(word, "NV%n$", NULL) ||
           gp_settings_parse(&parsed, GP_SET_PLACEMENT, word, GP_FROM_FILE, NULL) == GP_OK;
}

static gp_word next_word(const char **text)
{
    const size_t length = strcspn(*text, " ");
    const gp_word word = gp_word_of(*text, length);
    *text += length + ((*text)[length] == ' ');
    return word;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    smi *state = context;
    gp_matrix *matrix = &state->matrix;
    if (reading->is_start)
        gp_draft_start(&state->draft, reading, GP_NVIDIA_SMI);
    else if (opens(text) || !gp_draft_is_sound(&state->draft, reading))
        return false;
    text = skip_underline(text);
    gp_word label, name;
    if (gp_scan(text, "%w: %w$", &label, &name) &&
        find_device(matrix, label.text) < matrix->count) {
        matrix->devices[find_device(matrix, label.text)].name = name;
        return true;
    }
    const char *rest = text;
    label = next_word(&rest);
    const size_t row = find_device(matrix, label.text);
    if (row < matrix->count && !matrix->devices[row].has_row) {
        state->has_rows = true;
        state->row = row;
        state->cells = 0;
        text = rest;
    } else if (!goes_on(state, label.text) ||
               (!state->has_rows && reading->line->number > reading->start_line + MAX_WRAPS)) {
        return false;
    }
    while (*text && gp_draft_is_sound(&state->draft, reading))
        (state->has_rows ? take_cell : take_name)(state, reading, next_word(&text));
    return true;
}

static void close_matrix(void *context, gp_reading *reading)
{
    smi *state = context;
    const gp_matrix *matrix = &state->matrix;
    const gp_matrix_device *lacking = NULL;
    for (size_t i = matrix->count; i-- > 0;)
        lacking = matrix->devices[i].has_row ? lacking : &matrix->devices[i];
    if (lacking && lacking->is_gpu)
        gp_draft_drop(&state->draft, reading,
                      "nvidia-smi's matrix has no whole row for %s; paste all of it",
                      lacking->label.text);
    else if (lacking && !state->draft.is_dropped)
        gp_reading_warn(reading, reading->start_line,
                        "nvidia-smi's matrix has no whole row for %s, so two ports of one card may "
                        "be counted as two adapters",
                        lacking->label.text);
    if (gp_draft_is_sound(&state->draft, reading))
        reading->status = gp_matrix_build(matrix, &state->draft.server.tree,
                                          &reading->import->warnings, reading->error);
    gp_draft_end(&state->draft, reading);
}

const gp_reader gp_nvidia_smi_reader = {sizeof(smi), opens, take, close_matrix};
