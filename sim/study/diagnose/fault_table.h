/* The ways in which a real set-up commonly differs from its description. Every one is a value that
 * hardware can really take: no free number is tuned to match a measurement. */
#ifndef GP_SIM_STUDY_DIAGNOSE_FAULT_TABLE_H
#define GP_SIM_STUDY_DIAGNOSE_FAULT_TABLE_H

#include "model/cluster/system.h"

enum { GP_MAX_FAULTS = 160, GP_MAX_CREDIT_STATES = 24 };

typedef struct gp_fault {
    gp_setting setting;
    char value[GP_NAME_BYTES];
    double prior;     /* how common it is, against the others */
    bool is_hardware; /* it would slow every run between these hosts alike */
} gp_fault;

typedef struct gp_faults {
    gp_fault items[GP_MAX_FAULTS];
    size_t count;
} gp_faults;

/* None contradicts a value that was read from an inventory. */
void gp_faults_list(const gp_settings *given, const gp_system *system, bool skips_path_record,
                    gp_faults *faults);

/* Lanes, buffer and MTU together decide how many packets a long cable can have in flight. */
typedef struct gp_credit_state {
    gp_settings changes;
    double prior;
} gp_credit_state;

/* The states that the long cable may be in, the described one among them. Returns how many. */
size_t gp_credit_states_list(const gp_settings *given, const gp_system *system,
                             gp_credit_state states[GP_MAX_CREDIT_STATES]);

/* The setting that does most to starve a cable, and the question that names its state. */
gp_setting gp_credit_state_setting(const gp_system *described, const gp_system *starved);
gp_text gp_credit_state_question(const gp_system *described, const gp_system *starved);

/* "a smaller MTU", for a setting that the list can hold. */
const char *gp_fault_title(gp_setting setting);

/* "Has the PCIe slot trained at gen3x4, not gen3x8?" */
gp_text gp_fault_question(const gp_system *system, const gp_fault *fault);

/* The command that would confirm it, and what to look for. */
gp_text gp_fault_check(const gp_system *system, const gp_fault *fault);

#endif
