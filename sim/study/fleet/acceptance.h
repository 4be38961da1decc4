/* Which of a fleet's nodes pass, which fail and why, and what to run where the logs cannot tell. */
#ifndef GP_SIM_STUDY_FLEET_ACCEPTANCE_H
#define GP_SIM_STUDY_FLEET_ACCEPTANCE_H

#include "goodput/goodput.h"
#include "model/cluster/cluster.h"
#include "model/evidence/fleet.h"

#define GP_USUAL_TOLERANCE 0.05

/* Each costs a diagnosis. */
enum { GP_MAX_FLEET_GROUPS = 256 };

/* A node has the last of those that apply to it. */
typedef enum gp_node_status {
    GP_NODE_PASSES,
    GP_NODE_SUSPECT,
    GP_NODE_NO_RESULT,
    GP_NODE_FAILS,
    GP_NODE_STATUSES,
} gp_node_status;

/* In the order of the statuses that they give. Of a node's remarks, the last reason leads. */
typedef enum gp_remark_reason {
    GP_PASSED_RETEST,
    GP_HINT,    /* a finding that suggests a fault, on a node that was slow */
    GP_DIFFERS, /* from the majority's inventory, in a way that need not be a fault */

    GP_NOT_MODELLED, /* the model refuses the set-up, or cannot reach the figure */
    GP_SLOW_FOR_ASSUMED_LINK,
    GP_IN_SLOWER_CLUSTER,
    GP_BEHIND_SLOW_PATH,
    GP_PATH_IN_DOUBT, /* a leaf's uplink could be the cause */
    GP_ONLY_WITH_FAULTY,
    GP_UNSTEADY,
    GP_UNTOLD,        /* its partners have no better run either */
    GP_UNTOLD_SERVER, /* the same, but it is in every one of those runs */

    GP_NOT_IN_TEST, /* or one of its ports is not */
    GP_NO_OWN_LOG,  /* it is only the far end in a log of another node */
    GP_ONLY_LOOPBACK,
    GP_CUT_SHORT,
    GP_RUN_FAILED,
    GP_ABSENT,

    GP_SLOW_THROUGHOUT,
    GP_SLOW_ONE_WAY,
    GP_SLOW,
    GP_DOWN_ALONE,
    GP_SLOW_CABLE, /* by the topology */
    GP_BELOW_LIKE_CARDS,
    GP_SHOWN_FAULT,
    GP_REMARK_REASONS,
} gp_remark_reason;

gp_node_status gp_status_for(gp_remark_reason reason);

/* What tells one kind of hardware from another. The names last as long as the fleet. */
typedef struct gp_hardware {
    const char *hca, *host, *gpu, *label;
    double link, pcie; /* as settings' numbers; 0 where unknown */
} gp_hardware;

/* A port that a run used or an inventory lists. With an empty name it stands for its whole node. */
typedef struct gp_node_port {
    uint32_t host;
    const char *name;
    const gp_fleet_port *listed; /* or NULL */
    uint32_t hardware;           /* what it should be, among the acceptance's */
    bool is_measured, has_shown_fault;
} gp_node_port;

/* The figure of one test between the same ports, over all its repeats. */
typedef struct gp_sample {
    const gp_measurement *row, *slowest; /* the median repeat, and the slowest */
    const gp_measurement *replaced;      /* a slower figure from before a retest, or NULL */
    uint32_t first_end, end_count;       /* among the acceptance's `ends`; the client first */
    uint32_t test, group;                /* a test's samples clear and blame one another */
    uint32_t path;                       /* the path fault that accounts for it, or none */
    double ratio;                        /* its speed over its group's yardstick */
    bool is_slow, is_unsteady;           /* an unsteady one is judged by its slowest repeat */
    bool has_untried_path; /* it is slow, over a leaf's uplinks that no good run crosses */
} gp_sample;

typedef enum gp_model_verdict {
    GP_MODEL_AGREES,
    GP_MODEL_FASTER,  /* the yardstick falls short of it */
    GP_MODEL_SLOWER,  /* the yardstick is impossible */
    GP_MODEL_REFUSES, /* the set-up */
    GP_MODEL_ABSENT,  /* Soft-RoCE, or a benchmark that is not modelled */
} gp_model_verdict;

/* The samples of one test on like hardware. */
typedef struct gp_peer_group {
    const gp_sample *typical; /* its figure is about the yardstick, and its set-up the model's */
    uint32_t hardware[2];     /* they differ if it joins two kinds */
    size_t sample_count, slow_count;
    double median, yardstick; /* the second is the faster cluster's, if most runs are slow */
    double allowance;         /* the tolerance, or more for a noisy figure */
    double slower_cluster;    /* its figure, if it may be of other hardware; or 0 */

    gp_model_verdict verdict;
    gp_estimate expected;
    gp_link link;
    bool is_link_assumed;
    gp_fault_kind kind; /* of what would slow them all, or GP_FAULT_KINDS */
    gp_error refusal;
} gp_peer_group;

/* One thing that is known of one node. What does not apply is NULL or GP_NO_INDEX. */
typedef struct gp_remark {
    gp_remark_reason reason;
    uint32_t host;
    const char *port;   /* may be empty */
    gp_fault_kind kind; /* or GP_FAULT_KINDS */
    const gp_sample *sample;
    const gp_measurement *row; /* of a run that gave no sample */
    const gp_finding *finding;
    const gp_fleet_failure *failure;
    gp_setting setting; /* that differs; GP_SETTING_COUNT for the firmware */
    double actual, usual;
    const char *actual_name, *usual_name; /* of an adapter or a firmware */
} gp_remark;

/* What a node gives in one test: the best run of its slowest port. */
typedef struct gp_node_figure {
    const gp_node_port *port;
    const gp_sample *sample;
    const struct gp_node_figure *next; /* of the same node */
} gp_node_figure;

typedef struct gp_node_verdict {
    gp_node_status status;
    gp_fault_kind kind;       /* or GP_FAULT_KINDS */
    bool is_kind_shown;       /* by an inventory or a topology, and not only likely from a figure */
    bool is_at_slow_path;     /* among a few that are in all the slow runs of an unknown path */
    const gp_remark *remarks; /* the leading one first */
    size_t remark_count;
    const gp_node_figure *figures, *slowest; /* NULL if it has no result */
} gp_node_verdict;

/* Something between the nodes that is slow. */
typedef struct gp_path_fault {
    enum { GP_PATH_CABLE, GP_PATH_UPLINKS, GP_PATH_SWITCH, GP_PATH_UNKNOWN } place;
    uint32_t index;    /* of the topology's cable or device */
    uint32_t or_leaf;  /* another whose uplinks carry all the same runs, or GP_NO_INDEX */
    gp_link should_be; /* if the topology shows that the cable trained low; else zeros */
    size_t slow_count, good_count; /* of the samples that cross it */
    const gp_sample *sample;       /* one of the slow ones, or NULL */
} gp_path_fault;

typedef struct gp_next_pair {
    uint32_t hosts[GP_ENDS];
    const char *port;        /* may be empty */
    const gp_sample *sample; /* to repeat */
} gp_next_pair;

typedef struct gp_acceptance {
    /* Set by the caller, who keeps them alive. */
    const gp_fleet *fleet;
    const gp_settings *given;
    const gp_cluster *topology; /* or NULL */
    double tolerance;

    gp_node_verdict *nodes; /* one for each of the fleet's hosts */
    size_t counts[GP_NODE_STATUSES];
    gp_hardware *hardware;
    gp_node_port *ports;
    uint32_t *ends; /* indexes of ports */
    gp_measurement
        *rows; /* copies of those that are judged; a large collective's as bus bandwidth */
    gp_sample *samples;
    gp_peer_group *groups;
    gp_node_figure *figures;
    gp_remark *remarks;
    gp_path_fault *paths;
    gp_next_pair *next_pairs;
    size_t hardware_count, port_count, end_count, sample_count, group_count, figure_count,
        remark_count, path_count, next_pair_count;
    size_t unplaced_ports; /* that were measured, and that the topology lacks */
    size_t loose_findings; /* text that was not understood, and faults of no known host */
} gp_acceptance;

void gp_acceptance_free(gp_acceptance *acceptance);

/* Whether every node passes, no path is slow, and no input was passed over. */
bool gp_is_accepted(const gp_acceptance *acceptance);

/* Whether a finding is among the `loose_findings`. */
bool gp_is_loose(const gp_fleet *fleet, const gp_finding *finding);

static inline const gp_node_port *gp_sample_end(const gp_acceptance *acceptance,
                                                const gp_sample *sample, size_t end)
{
    return &acceptance->ports[acceptance->ends[sample->first_end + end]];
}

static inline const gp_run *gp_row_run(const gp_acceptance *acceptance, const gp_measurement *row)
{
    return &acceptance->fleet->table.runs[row->run];
}

#endif
