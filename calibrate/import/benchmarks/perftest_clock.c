#include "calibrate/import/benchmarks/perftest_clock.h"

#include "calibrate/import/paste/run_builder.h"

static void leave_out(gp_perftest_clock *clock, gp_reading *reading, size_t line, bool is_whole_run)
{
    clock->untimed_line = line;
    gp_reading_report(reading, is_whole_run, line,
                      "perftest could not calibrate its clock, as on a busy processor, so the "
                      "result is left out; run it again");
}

static bool is_two_way(const gp_reading *reading)
{
    return reading->run.settings.number[GP_SET_BIDIRECTIONAL] > 0;
}

void gp_perftest_clock_start_row(gp_perftest_clock *clock, gp_reading *reading)
{
    clock->has_just_failed = reading->preamble.has_clock_failed;
    clock->has_failed |= clock->has_just_failed;
    reading->preamble.has_clock_failed = false;
}

bool gp_perftest_clock_keeps_row(gp_perftest_clock *clock, gp_reading *reading, size_t line,
                                 bool is_zero)
{
    if (is_zero ? clock->has_failed : clock->has_just_failed && is_two_way(reading))
        leave_out(clock, reading, line, false);
    else if (is_zero && !clock->zero_line)
        clock->zero_line = line;
    else
        return true;
    return false;
}

bool gp_perftest_clock_close(gp_perftest_clock *clock, gp_reading *reading, bool is_table_whole,
                             bool has_next_run)
{
    /* A complaint between two runs is the second's, unless the first lacks a result. */
    const bool is_own = reading->preamble.has_clock_failed &&
                        (clock->zero_line || !is_table_whole || !has_next_run);
    reading->preamble.has_clock_failed &= !is_own;
    if (clock->zero_line && is_own) {
        leave_out(clock, reading, clock->zero_line, false);
    } else if (clock->zero_line) {
        gp_builder_add_row(reading, (gp_measurement){.line = clock->zero_line});
    } else if (is_own && (!reading->run.row_count || (is_table_whole && is_two_way(reading)))) {
        gp_builder_drop_rows(reading); /* any of them may be the halved one */
        clock->untimed_line = reading->start_line;
    }
    if (!clock->untimed_line || reading->run.row_count)
        return true;
    leave_out(clock, reading, clock->untimed_line, true);
    return false;
}
