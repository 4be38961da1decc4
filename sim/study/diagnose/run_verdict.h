/* The verdict on one measured run, in numbers and codes, and what counts as falling short. */
#ifndef GP_SIM_STUDY_DIAGNOSE_RUN_VERDICT_H
#define GP_SIM_STUDY_DIAGNOSE_RUN_VERDICT_H

#include "sim/study/diagnose/fault_table.h"
#include "sim/study/tune/headroom.h"
#include "sim/study/whatif/override.h"

/* Guessed: how far repeats of a healthy run differ, with the rounding of a printed figure. */
#define GP_RUN_NOISE 0.025
/* A gap beyond this is never put down to noise, and sets two like runs apart. */
#define GP_NOTABLE_GAP 0.10
/* A gap beyond this is worth a search even within a wide range. */
#define GP_SUSPICIOUS_GAP 0.15

/* From this size on, a rate shows the link or the slot, and not the core. */
enum { GP_PLATEAU_BYTES = 32768 };
enum { GP_WIDEST_SLOT = 16 };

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
    size_t tried, untried, slow;
    double smallest_bytes, largest_bytes;
} gp_other_sizes;

/* More of a part than is described, which could give an impossible figure. */
typedef struct gp_more_parts {
    gp_setting setting; /* ports, pcie-links or adapters */
    uint32_t count;
    gp_spread spread; /* that it takes to use them */
    double predicted;
    bool is_close; /* the figure is in the range of that prediction, and not only below its top */
} gp_more_parts;

/* A cause that the inputs show. The first three are the only difference from a faster run. */
typedef struct gp_shown_cause {
    enum {
        GP_SHOWN_BY_BINDING,
        GP_SHOWN_BY_PROGRAM,
        GP_SHOWN_BY_ENVIRONMENT,
        GP_SHOWN_SOCKETS,
        GP_SHOWN_STAGING,
        GP_SHOWN_ACS,
        GP_SHOWN_FAR_GPU,
        GP_SHOWN_SHARED_SLOT,
    } by;
    gp_fault_kind kind;
    const char *name; /* of the run's setting or label that shows it */
    double without;   /* the figure without it: the faster run's, or else the model's */
} gp_shown_cause;

typedef struct gp_run_verdict {
    const gp_run *source;
    const gp_measurement *row; /* the one that is judged */
    bool has_repeat;           /* another row of the source is judged too */
    gp_settings given;
    gp_settings inferred;   /* changes to `given` without which the model would deny the figure */
    gp_slot shown_slot;     /* in both of those, if the figures are too fast for the assumed one */
    gp_spread shown_spread; /* likewise, if they are too fast for the assumed queue pairs */
    gp_prediction prediction;
    gp_metric metric;
    double measured;
    gp_estimate expected;
    gp_estimate healthy;  /* if every assumption holds, and credits or headroom are ample */
    double best_possible; /* the most, or for a latency the least, that the path allows */
    gp_verdict verdict;
    bool needs_bad_guess; /* the figure is in the prediction's range, but not a healthy one */

    gp_shown_cause shown[4];
    size_t shown_count;
    const struct gp_run_verdict *differs_from; /* the faster run, if a difference is shown */
    const struct gp_run_verdict *cleared_by;   /* the run that rules out hardware, or NULL */
    uint32_t cleared;                          /* a bit for each kind that the inputs rule out */
    bool has_faster_on_path; /* so no fault of the hardware can give this figure by itself */

    gp_likely_cause causes[2 + GP_MAX_CAUSES]; /* likeliest first */
    size_t cause_count;
    uint64_t ruled_out;   /* a bit for each row of gp_faults that was tried and does not fit */
    bool lacks_credits;   /* that is the first cause, of lanes, buffer and MTU together */
    gp_settings starved;  /* the whole set-up of that cause */
    double with_one_lane; /* then what one virtual lane would give, or 0 if it has only one */
    bool has_short_run;   /* the table has the same run over a short cable */
    bool overflows;       /* the first cause is loss for want of PFC or its headroom */
    double fitting_loss;  /* the share of packets that would give the figure, if one does */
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
    return run->cleared >> kind & 1;
}

/* Whether a shown cause is a fault that a tool reported, and no choice of hardware or of the run.
 */
bool gp_is_shown_fault(const gp_run_verdict *run, const gp_shown_cause *cause);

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

/* The rate one way that a run of large messages shows its path to have; or 0. */
double gp_shown_bps(const gp_run_verdict *run);

/* Whether a cause predicts the figure to within noise. */
bool gp_gives_figure(const gp_run_verdict *run, const gp_likely_cause *cause);

/* The set-up to explain beside the verdict: `given` with `inferred`. */
gp_settings gp_inferred_set_up(const gp_run_verdict *run);

#endif
