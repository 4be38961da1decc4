/* The ways in which a real set-up commonly differs from its description. Every one but loss is a
 * value that hardware can really take, and is not tuned to match a measurement. */
#ifndef GP_SIM_STUDY_DIAGNOSE_VERDICT_FAULT_TABLE_H
#define GP_SIM_STUDY_DIAGNOSE_VERDICT_FAULT_TABLE_H

#include "model/cluster/system.h"
#include "model/evidence/findings.h"

/* Guessed odds. They only order the causes that fit equally well. */
#define GP_COMMON 1.0
#define GP_OCCASIONAL 0.6
#define GP_RARE 0.2
#define GP_TYPED 0.5      /* the user believes otherwise, and is usually right */
#define GP_EACH_STEP 0.85 /* for each step further from what was described */

/* More values than the faults can take in any one set-up. */
enum { GP_MAX_CAUSES = 160 };

struct gp_fault_listing;

/* In its words, {value} is the faulty value and {now} the described one; {whose} and {where} name
 * the end, {cable} is the longest cable's length, {LnkSta} a slot as lspci prints it, and {lost}
 * the share of packets that are lost. */
typedef struct gp_fault {
    gp_setting setting; /* a node's is tried at both ends, and at the far end alone */
    gp_fault_kind kind;
    bool is_of_run;   /* a choice of the run among the parts, which an inventory does not show */
    bool is_guessed;  /* its cost rests on a guessed rate, so it fits anywhere in its own range */
    bool is_hardware; /* it would slow every run between these hosts alike */
    double odds;
    void (*list)(const struct gp_fault_listing *listing); /* its values; NULL if it has none */
    const char *title, *question;
    const char *check;      /* the command that would confirm it, and what to look for */
    const char *roce_check; /* where that differs */
    const char *nccl_check; /* likewise, for a collective */
} gp_fault;

/* Ends with a null title. */
extern const gp_fault gp_faults[];

/* The lane counts that InfiniBand allows. Few ports have the highest. */
extern const int gp_lane_counts[5];
enum { GP_RARE_LANES = 15 };

/* A fault at one value. It is a thing to check, not a finding. */
typedef struct gp_likely_cause {
    const gp_fault *fault;
    char value[GP_NAME_BYTES];
    double predicted; /* in the measurement's metric */
    double weight;    /* its odds, times its fit once it has been tried */
    double agreement; /* with the other figures on the path, which is part of that fit */
    gp_setting setting;
    bool is_loose;       /* it only comes near the figure, and so explains nothing */
    bool is_any_rate;    /* nothing was fitted: it is what remains */
    bool is_beyond_port; /* of the link, where an inventory shows the near port to be sound */
    bool needs_next;     /* it gives the figure together with the next cause */
} gp_likely_cause;

/* Returns how many there are to try. None contradicts what an inventory shows of its end. */
size_t gp_causes_list(const gp_settings *given, const gp_system *system, bool skips_path_record,
                      gp_likely_cause causes[GP_MAX_CAUSES]);

/* Adds a cause to `faulty`, which describes `system`. */
gp_status gp_cause_apply(const gp_likely_cause *cause, const gp_system *system, gp_settings *faulty,
                         gp_error *error);

/* Its row's, but a slot that is as wide as described is of an older generation. */
gp_fault_kind gp_cause_kind(const gp_likely_cause *cause, const gp_system *system);

/* The row of a setting and a kind that have one. */
const gp_fault *gp_fault_of(gp_setting setting, gp_fault_kind kind);

#endif
