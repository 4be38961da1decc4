/* How far does a link keep its rate? An example of libgoodput.
 *
 *     cc cable_reach.c $(pkg-config --cflags --libs goodput) -o cable_reach && ./cable_reach HDR
 */
#include <goodput/goodput.h>
#include <locale.h>
#include <stdio.h>

static gp_status print_row(gp_setup *setup, const char *cable, gp_error *error)
{
    gp_answer *answer = NULL;
    gp_status status = gp_setup_set(setup, "cable", cable, error);
    if (status == GP_OK)
        status = gp_setup_predict(setup, &answer, error);
    if (status != GP_OK)
        return status;

    const gp_estimate rate = gp_answer_goodput_bps(answer);
    printf("%-6s %6.1f Gb/s (%.1f to %.1f), limited by %s\n", cable, rate.value / 1e9,
           rate.low / 1e9, rate.high / 1e9, gp_answer_bottleneck(answer));
    gp_answer_destroy(answer);
    return GP_OK;
}

int main(int argc, char **argv)
{
    static const char *const CABLES[] = {"3m", "100m", "0.5km", "2km", "10km", NULL};
    setlocale(LC_ALL, "");

    gp_error error;
    gp_setup *setup = NULL;
    gp_status status = gp_setup_create(&setup, &error);
    if (status == GP_OK)
        status = gp_setup_set(setup, "link", argc > 1 ? argv[1] : "EDR", &error);
    for (size_t i = 0; status == GP_OK && CABLES[i]; i++)
        status = print_row(setup, CABLES[i], &error);
    if (status != GP_OK)
        fprintf(stderr, "%s\n", error.message);
    gp_setup_destroy(setup);
    return (int)status;
}
