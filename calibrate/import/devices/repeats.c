#include "calibrate/import/devices/repeats.h"

/* The searches grow with the square of these, so a larger input is taken to be of one time. */
enum { MOST_ROWS = 2000, MOST_REPEATS = 64 };

static gp_place place_of(const gp_listing *listing)
{
    return listing->places[GP_LISTED_DEVICE];
}

static bool is_same_file(const char *one, const char *other)
{
    return one && other && strcmp(one, other) == 0;
}

/* A result's line in a file, or else that of the other end's copy of it; or 0. */
static size_t line_in(const gp_measurements *table, const gp_measurement *row, const char *file)
{
    if (is_same_file(table->runs[row->run].file, file))
        return row->line;
    for (const gp_measurement *copy = table->rows; copy != table->rows + table->row_count; copy++)
        if (copy->value == row->value && copy->size_bytes == row->size_bytes &&
            is_same_file(table->runs[copy->run].file, file))
            return copy->line;
    return 0;
}

static bool has_result_before(const gp_measurements *table, gp_place place)
{
    for (const gp_measurement *row = table->rows; row != table->rows + table->row_count; row++)
        if (is_same_file(table->runs[row->run].file, place.file))
            return row->line < place.line;
    return false;
}

/* The last listing of the device before a result; or the first after it, where the file starts
 * with a result. NULL if no file has both the result and the device. */
static const gp_listing *listing_beside(const gp_inventory *inventory, const gp_listing *device,
                                        const gp_measurements *table, const gp_measurement *row)
{
    const gp_listing *found = NULL;
    size_t line = 0;
    bool has_runs_first = false;
    GP_EACH_LISTING (own, inventory) {
        if (!own->is_repeated || (own != device && !gp_listings_repeat(device, own)))
            continue;
        const gp_place place = place_of(own);
        if (found && is_same_file(place_of(found).file, place.file)) {
            found = place_of(has_runs_first ? found : own).line < line ? own : found;
        } else if (found ? is_same_file(table->runs[row->run].file, place.file)
                         : line_in(table, row, place.file) > 0) {
            found = own;
            line = line_in(table, row, place.file);
            has_runs_first = has_result_before(table, place);
        }
    }
    return found;
}

bool gp_listing_may_describe(const gp_inventory *inventory, const gp_listing *listing,
                             const gp_measurements *table, const gp_measurement *row)
{
    const gp_listing *beside =
        listing->is_repeated ? listing_beside(inventory, listing, table, row) : NULL;
    return !beside || beside == listing;
}

/* A later listing of the device, if there is one and this one describes no result. */
static const gp_listing *replacement_of(const gp_inventory *inventory, const gp_listing *listing,
                                        const gp_measurements *table)
{
    const gp_listing *later = NULL;
    GP_EACH_LISTING (other, inventory)
        if (other > listing && other->is_repeated && gp_listings_repeat(listing, other))
            later = other;
    for (size_t i = 0; later && i < table->row_count; i++)
        if (gp_listing_may_describe(inventory, listing, table, &table->rows[i]))
            return NULL;
    return later;
}

/* Returns how many are marked. */
static size_t mark(gp_inventory *inventory)
{
    size_t count = 0;
    GP_EACH_LISTING (own, inventory) {
        own->is_repeated = false;
        for (gp_listing *other = inventory->listings; own->is_chosen && other != own; other++)
            if (other->is_chosen && gp_listings_repeat(own, other))
                own->is_repeated = other->is_repeated = true;
    }
    GP_EACH_LISTING (own, inventory)
        count += own->is_repeated;
    return count;
}

void gp_inventory_mark_repeats(gp_inventory *inventory, const gp_measurements *table,
                               gp_warnings *warnings)
{
    const size_t count = mark(inventory);
    const bool is_too_large = count > MOST_REPEATS || table->row_count > MOST_ROWS;
    GP_EACH_LISTING (own, inventory) {
        own->is_repeated &= !is_too_large;
        const gp_listing *later = own->is_repeated ? replacement_of(inventory, own, table) : NULL;
        if (!later)
            continue;
        own->is_chosen = own->is_wanted = false;
        own->is_replaced = true;
        gp_warn(warnings, "%s:%zu: this listing of %s is left out, as that at %s:%zu replaces it",
                place_of(own).file, place_of(own).line, gp_listing_name(own, true).text,
                place_of(later).file, place_of(later).line);
    }
    if (count && !is_too_large)
        mark(inventory);
}

static bool differ_in_listing(const gp_inventory *inventory, const gp_measurements *table,
                              const gp_measurement *a, const gp_measurement *b)
{
    GP_EACH_LISTING (own, inventory) {
        if (!own->is_repeated)
            continue;
        const gp_listing *one = listing_beside(inventory, own, table, a);
        const gp_listing *other = listing_beside(inventory, own, table, b);
        if (one && other && one != other)
            return true;
    }
    return false;
}

gp_status gp_split_runs_at_repeats(const gp_inventory *inventory, gp_measurements *table,
                                   gp_error *error)
{
    for (size_t i = 1; table->row_count <= MOST_ROWS && i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        if (row->run == row[-1].run && differ_in_listing(inventory, table, row - 1, row))
            GP_TRY(gp_measurements_split_run(table, i, error));
    }
    return GP_OK;
}
