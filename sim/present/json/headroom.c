#include "sim/present/json/headroom.h"

static json_t *positive_or_null(double value)
{
    return value > 0 ? json_real(value) : json_null();
}

static json_t *port_json(const gp_headroom_port *port)
{
    return json_pack("{so sb sf sf sb}", "part", gp_json_text(port->part.text), "is_switch",
                     port->is_switch, "rule_bytes", port->rule_bytes, "buffer_bytes",
                     port->buffer_bytes, "is_guess", port->is_guess);
}

json_t *gp_headroom_json(const gp_headroom_study *headroom)
{
    if (headroom->needed_bytes == 0)
        return json_null();
    return json_pack("{sf so sf sf so so}", "needed_bytes", headroom->needed_bytes, "to_set_bytes",
                     positive_or_null(headroom->to_set_bytes), "longest_lossless_m",
                     headroom->lossless_m, "longest_full_rate_m", headroom->full_rate_m, "receiver",
                     port_json(&headroom->ports[0]), "sender", port_json(&headroom->ports[1]));
}

json_t *gp_loss_costs_json(const gp_loss_costs *costs)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < costs->count; i++) {
        const double *bps = costs->goodput_bps[i];
        rows = gp_json_append(
            rows, json_pack("{sf so so so si sb}", "loss", costs->share[i], "go_back_n_bps",
                            positive_or_null(bps[GP_UNCURED]), "selective_bps",
                            positive_or_null(bps[GP_SELECTIVELY]), "more_qps_bps",
                            positive_or_null(bps[GP_MORE_QPS]), "more_qps", (int)costs->qps,
                            "is_closed_form", costs->is_closed_form[GP_UNCURED]));
    }
    return rows;
}
