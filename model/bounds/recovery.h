/* What lost packets cost a queue pair, in closed form. */
#ifndef GP_MODEL_BOUNDS_RECOVERY_H
#define GP_MODEL_BOUNDS_RECOVERY_H

#include "model/bounds/loops.h"

/* The chance that the long cable loses a packet of this size. */
double gp_packet_loss(const gp_loss_spec *loss, double wire_bytes);

/* How long a queue pair waits for a packet that has timed out `earlier` times already. No wait is
 * shorter than twice the round trip, since its user would have raised the timeout. */
double gp_timeout_s(const gp_loss_spec *loss, const gp_adapter_spec *adapter, double round_trip_s,
                    uint32_t earlier);

/* The mean of all such waits for one packet, if each try fails with this chance. */
double gp_mean_timeouts_s(const gp_loss_spec *loss, const gp_adapter_spec *adapter,
                          double round_trip_s, double chance);

/* The recovery of the data of one direction. It is zeros if the cable loses nothing. */
typedef struct gp_recovery_loop {
    double packet_loss;
    double stall_s;   /* from a lost packet until it arrives, if no more is lost */
    double timeout_s; /* the first */
    double waiting_s; /* for each loss, the mean wait for timeouts when the NAK or repeat is lost */
    double tails;     /* for each message, the packets that no later one would show to be lost */
} gp_recovery_loop;

gp_recovery_loop gp_recovery_loop_of(const gp_system *system, const gp_demand *demand,
                                     const gp_window_loop *window);

/* The rate that is left of `lossless_hz`. It is an estimate, and no bound: queue pairs that take
 * turns may fill each other's stalls a little better. */
double gp_lossy_messages_hz(const gp_system *system, const gp_demand *demand,
                            const gp_recovery_loop *loop, double lossless_hz);

/* The chance that one of so many packets is lost more often than it may be sent. */
double gp_retry_failure_chance(const gp_loss_spec *loss, double packet_loss, double packets);

#endif
