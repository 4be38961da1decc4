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

/* Whether no result of its file follows a listing. */
static bool ends_file(const gp_measurements *table, gp_place place)
{
    for (size_t i = table->row_count; i-- > 0;)
        if (is_same_file(table->runs[table->rows[i].run].file, place.file))
            return table->rows[i].line < place.line;
    return true;
}

static bool is_listing_of(const gp_listing *device, const gp_listing *own)
{
    return own->is_repeated && (own == device || gp_listings_repeat(device, own));
}

/* The device's first listing in the result's own file, or else in one that has a copy of the
 * result; or NULL. */
static const gp_listing *first_listing_for(const gp_inventory *inventory, const gp_listing *device,
                                           const gp_measurements *table, const gp_measurement *row)
{
    const gp_listing *with_copy = NULL;
    const char *searched = NULL;
    GP_EACH_LISTING (own, inventory) {
        if (!is_listing_of(device, own))
            continue;
        const char *file = place_of(own).file;
        if (is_same_file(table->runs[row->run].file, file))
            return own;
        if (!with_copy && !is_same_file(searched, file) && line_in(table, row, file))
            with_copy = own;
        searched = file;
    }
    return with_copy;
}

/* The last listing of the device before a result; or the first after it, where the file starts
 * with a result. NULL if no file has both, or if the next listing ends the file: that one may as
 * well have been made to see why the result was slow. */
static const gp_listing *listing_beside(const gp_inventory *inventory, const gp_listing *device,
                                        const gp_measurements *table, const gp_measurement *row)
{
    const gp_listing *found = first_listing_for(inventory, device, table, row);
    const size_t line = found ? line_in(table, row, place_of(found).file) : 0;
    if (!line)
        return NULL;
    const bool has_runs_first = has_result_before(table, place_of(found));
    GP_EACH_LISTING (next, inventory) {
        if (next <= found || !is_listing_of(device, next) ||
            !is_same_file(place_of(found).file, place_of(next).file))
            continue;
        if (place_of(has_runs_first ? found : next).line >= line)
            return !has_runs_first && ends_file(table, place_of(next)) ? NULL : found;
        found = next;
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

/* A later listing of the device, if this one describes no result. The order of files need not be
 * that of time, so both must be in one. */
static const gp_listing *replacement_of(const gp_inventory *inventory, const gp_listing *listing,
                                        const gp_measurements *table)
{
    const gp_listing *later = NULL;
    GP_EACH_LISTING (other, inventory)
        if (other > listing && is_listing_of(listing, other) &&
            is_same_file(place_of(listing).file, place_of(other).file))
            later = other;
    for (size_t i = 0; later && i < table->row_count; i++)
        if (gp_listing_may_describe(inventory, listing, table, &table->rows[i]))
            return NULL;
    return later;
}

void gp_inventory_mark_repeats(gp_inventory *inventory, const gp_measurements *table)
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
    GP_EACH_LISTING (own, inventory)
        own->is_repeated &= count <= MOST_REPEATS && table->row_count <= MOST_ROWS;
}

void gp_warn_of_replaced(const gp_listing *listing, const gp_listing *later, gp_warnings *warnings)
{
    gp_warn(warnings, "%s:%zu: this listing of %s is left out, as that at %s:%zu replaces it",
            place_of(listing).file, place_of(listing).line, gp_listing_name(listing, true).text,
            place_of(later).file, place_of(later).line);
}

void gp_inventory_drop_replaced(gp_inventory *inventory, const gp_measurements *table,
                                gp_warnings *warnings)
{
    gp_inventory_mark_repeats(inventory, table);
    GP_EACH_LISTING (own, inventory) {
        const gp_listing *later = own->is_repeated ? replacement_of(inventory, own, table) : NULL;
        if (!later)
            continue;
        own->is_chosen = false;
        own->is_replaced = true;
        gp_warn_of_replaced(own, later, warnings);
    }
}

static bool differ_in_listing(const gp_inventory *inventory, const gp_measurements *table,
                              const gp_measurement *a, const gp_measurement *b)
{
    const gp_listing *last = NULL;
    GP_EACH_LISTING (own, inventory) {
        if (!own->is_repeated || (last && gp_listings_repeat(last, own)))
            continue;
        last = own;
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
