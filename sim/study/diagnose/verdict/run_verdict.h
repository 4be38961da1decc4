/* The verdict on one measured run, in numbers and codes, and what counts as falling short. */
#ifndef GP_SIM_STUDY_DIAGNOSE_VERDICT_RUN_VERDICT_H
#define GP_SIM_STUDY_DIAGNOSE_VERDICT_RUN_VERDICT_H

#include "sim/study/diagnose/verdict/fault_table.h"
#include "sim/study/diagnose/verdict/observed.h"
#include "sim/study/tune/headroom.h"
#include "sim/study/whatif/override.h"

/* Guessed: how far repeats of a healthy run differ, with the rounding of a printed figure. */
#define GP_RUN_NOISE 0.025
/* The logarithmic misfit that halves a cause's weight: about the repeatability of a benchmark. */
#define GP_TYPICAL_MISFIT 0.02
/* A gap beyond this is never put down to noise, and sets two like runs apart. */
#define GP_NOTABLE_GAP 0.10
/* A gap beyond this is worth a search even within a wide range. */
#define GP_SUSPICIOUS_GAP 0.15
/* Guessed, to clear the healthy published runs: how far one may fall below a slot's limit. */
#define GP_MOST_SLOT_SHORTFALL 0.25

/* From this size on, a rate shows the link or the slot, and not the core. */
enum { GP_PLATEAU_BYTES = 32768 };

/* A run is set beside so many on either side of it in the table, so that time grows in proportion.
 */
enum { GP_NEAR_RUNS = 100 };

/* From best to worst. */
typedef enum gp_verdict {
    GP_AS_EXPECTED,
    GP_FAULTY, /* the figures pass, but the inputs show a fault by themselves */
    GP_EXPLAINED,
    GP_UNEXPLAINED,
    GP_IMPOSSIBLE,
} gp_verdict;

/* The other sizes of a sweep, and between which of them it is too slow. */
typedef struct gp_other_sizes {
    size_t tried, slow;
    double smallest_bytes, largest_bytes;
    bool are_some_untried;
} gp_other_sizes;

/* More of a part than is described, which could give an impossible figure. */
typedef struct gp_more_parts {
    gp_setting setting; /* ports, pcie-links or adapters */
    uint32_t count;
    gp_spread spread; /* that it takes to use them */
    double predicted;
    bool is_close; /* the figure is in the range of that prediction, and not only below its top */
} gp_more_parts;

typedef struct gp_run_verdict {
    const gp_run *source;
    const gp_measurement *row;  /* the one that is judged */
    const gp_measurement *peak; /* the row of its sweep with the highest rate */
    uint64_t set_up_hash;       /* of `given` */
    gp_settings given;
    gp_settings inferred;   /* changes to `given` without which the model would deny the figure */
    gp_slot shown_slot;     /* in both of those, if the figures are too fast for the assumed one */
    gp_spread shown_spread; /* likewise, if they are too fast for the assumed queue pairs */
    gp_prediction prediction;
    gp_metric metric;
    double measured;
    gp_estimate expected;
    gp_estimate healthy;  /* if every assumption holds, and credits or headroom are ample */
    double without_fault; /* with the shown faults repaired, if notably better; or 0 */
    double best_possible; /* the most, or for a latency the least, that the path allows */
    double slack;         /* the factor by which a reading may pass that */
    gp_verdict verdict;
    bool needs_bad_guess; /* the figure is in the prediction's range, but not a healthy one */
    bool has_repeat;      /* another row of the source is judged too */
    bool has_unlike_twin;
    bool has_faster_on_path; /* so no fault of the hardware can give this figure by itself */
    bool is_binding_tried;   /* the same run was as slow with another binding */
    bool has_fast_part;      /* a run on some of its ports or nodes filled their link */

    gp_observed observed;
    const struct gp_run_verdict *faster_card; /* the same run on another device, or NULL */

    gp_likely_cause causes[2 * GP_MAX_FITTING]; /* likeliest first; in the end, at most three */
    size_t cause_count;
    uint32_t fitting_kinds; /* of all the causes that were found, listed or not */
    uint64_t ruled_out;     /* a bit for each row of gp_faults that was tried and does not fit */
    bool lacks_credits;     /* that is the first cause, of lanes, buffer and MTU together */
    gp_settings starved;    /* the whole set-up of that cause */
    double with_one_lane;   /* then what one virtual lane would give, or 0 if it has only one */
    bool has_short_run;     /* the table has the same run over a short cable */
    bool overflows;         /* the first cause is loss for want of PFC or its headroom */
    double fitting_loss;    /* the share of packets that would give the figure, if one does */
    gp_headroom_study headroom; /* if the set-up lacks it */
    double both_ways;     /* what both directions give, if that could be an impossible figure */
    double in_gpu_memory; /* likewise, what GPU memory gives */
    gp_more_parts more_parts[3];
    size_t more_parts_count;
    const struct gp_run_verdict *faster; /* a sound and clearly faster run, or NULL */
    gp_other_sizes other_sizes;          /* of the worst run only */

    /* Of figures typed with one long cable, a faster one may be read as over a short cable. */
    const char *typed_figure; /* NULL for any other run */
    double typed_cable_m;
} gp_run_verdict;

static inline bool gp_is_cleared(const gp_run_verdict *run, gp_fault_kind kind)
{
    return run->observed.cleared_kinds & GP_KIND_BIT(kind);
}

static inline bool gp_has_one_lane(const gp_run_verdict *run)
{
    return run->prediction.system.settings.number[GP_SET_VLS] == 1;
}

/* Puts a cause at a place among the others, and drops the last if there is no room. */
void gp_run_add_cause(gp_run_verdict *run, size_t place, gp_likely_cause cause);

/* Whether the figure is best compared with `without_fault`: nothing else is wrong with it. */
static inline bool gp_is_held_to_repair(const gp_run_verdict *run)
{
    return run->verdict == GP_FAULTY && run->without_fault > 0;
}

/* Whether what is shown leaves nothing of the figure to explain. */
bool gp_is_accounted_for(const gp_run_verdict *run);

/* The findings that are listed as causes after those that fit the figure. Returns how many. `run`
 * may be NULL. */
size_t gp_suggested_causes(const gp_run_verdict *run, const gp_observed *observed,
                           const gp_finding *listed[GP_MAX_FITTING]);

/* The kind of the first cause that is shown, or else of the likeliest. False if there is none. */
bool gp_first_cause_kind(const gp_run_verdict *run, gp_fault_kind *kind);

/* Whether the run crossed adapters and a link, and gave sound results. */
bool gp_used_network(const gp_run_verdict *run);

/* Whether MPI, NCCL or TCP stands between the benchmark and the adapter. */
bool gp_uses_library(const gp_run_verdict *run);

/* Whether a collective is held to several adapters a node, though nothing counts them. */
bool gp_assumes_adapters(const gp_run_verdict *run);

/* Whether a header, a table or an inventory gave the setting. */
bool gp_was_read(const gp_run_verdict *run, gp_setting setting);

gp_source gp_source_of_row(const gp_run_verdict *run, const gp_measurement *row);

/* How long the judged row took, or 0 if its iterations are not known. */
double gp_duration_s(const gp_run_verdict *run);

/* Whether both ran the same benchmark at the same size. */
bool gp_is_comparable(const gp_run_verdict *a, const gp_run_verdict *b);

/* Whether it is comparable with `other`, and slower by a notable gap. */
bool gp_is_clearly_slower(const gp_run_verdict *run, const gp_run_verdict *other);

/* Whether they are described alike. */
bool gp_is_twin(const gp_run_verdict *a, const gp_run_verdict *b);

/* Whether a figure is slower than a range, by more than noise where that can excuse it. */
bool gp_falls_short(gp_metric metric, double measured, gp_estimate estimate);

/* Moves the slow end of a range up to `limit`, but not past its value. */
void gp_narrow_range(gp_metric metric, double limit, gp_estimate *estimate);

/* Whether the figure is faster than its prediction by more than noise. */
bool gp_beats_prediction(const gp_run_verdict *run);

/* Whether several ports are in use, and the figure is about what one of them carries. */
bool gp_shows_one_port(const gp_run_verdict *run);

/* The rate one way that a row of the run shows its path to have; 0 for TCP or a collective. */
double gp_row_bps(const gp_run_verdict *run, const gp_measurement *row);

/* The same for the judged row, if its messages are large; or 0. */
double gp_shown_bps(const gp_run_verdict *run);

/* Whether a cause predicts the figure to within noise. */
bool gp_gives_figure(const gp_run_verdict *run, const gp_likely_cause *cause);

/* The set-up to explain beside the verdict: `given` with `inferred`. */
gp_settings gp_inferred_set_up(const gp_run_verdict *run);

#endif
