#include "cli/manual/manual.h"

#include <stdio.h>

#include "cli/call/arguments.h"

static void print_part_names(const gp_catalogue *catalogue, gp_part_kind kind)
{
    for (size_t i = 0; i < catalogue->count; i++)
        if (catalogue->parts[i].kind == kind && !catalogue->parts[i].is_family)
            printf(" %s", catalogue->parts[i].name);
}

static void print_values(const gp_catalogue *catalogue, gp_setting setting)
{
    const gp_setting_row *row = gp_setting_describe(setting);
    if (setting == GP_SET_HCA || setting == GP_SET_HOST || setting == GP_SET_SWITCH)
        print_part_names(catalogue, setting == GP_SET_HCA    ? GP_PART_HCA
                                    : setting == GP_SET_HOST ? GP_PART_HOST
                                                             : GP_PART_SWITCH);
    for (const gp_benchmark *known = gp_benchmarks; setting == GP_SET_BENCHMARK && known->name;
         known++)
        printf(" %s", known->name);
    for (size_t i = 0; row->choices && row->choices[i]; i++)
        printf(" %s", row->choices[i]);
    for (int power = (int)row->minimum; row->kind == GP_KIND_POWER_OF_TWO && power <= row->maximum;
         power *= 2)
        printf(" %d", power);
    for (gp_speed speed = GP_SDR; row->kind == GP_KIND_LINK && speed < GP_ETHERNET; speed++)
        printf(" %s", gp_link_generation((gp_link){speed, 4}).text);
    if (row->kind == GP_KIND_LINK)
        printf(" HDR100 NDR200 10GbE 25GbE 40GbE 50GbE 100GbE 200GbE 400GbE 800GbE");
    for (int generation = 1; row->kind == GP_KIND_SLOT && generation <= GP_NEWEST_PCIE;
         generation++)
        for (int lanes = 4; lanes <= 16; lanes *= 2)
            printf(" %s", gp_slot_text((gp_slot){generation, lanes}).text);
}

static void print_flag_cases(void)
{
    printf("    local settings='");
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        printf(" --%s", gp_setting_name(setting).text);
    puts("'\n    case ${COMP_WORDS[1]} in");
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        printf("    %s) flags=\"%s", command->name, command->takes_settings ? "$settings" : "");
        const cli_option *option;
        for (size_t o = 0; (option = cli_option_at(command, o)); o++)
            printf(" --%s", option->name);
        puts("\" ;;");
    }
    puts("    esac");
}

gp_status manual_print_completion(void)
{
    gp_catalogue catalogue;
    GP_TRY(gp_catalogue_load(&catalogue, NULL));
    puts(
        "# shellcheck shell=bash\n# Completion for goodput, written by its build.\n\n_goodput() {\n"
        "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} flags='' "
        "words=''\n"
        "    # bash parts --link=HDR into three words.\n"
        "    [[ $word == = ]] && word=''\n"
        "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}");
    print_flag_cases();
    puts("    case ${before/#--peer-/--} in");
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
        printf("    --%s) words='", gp_setting_name(setting).text);
        print_values(&catalogue, setting);
        puts("' ;;");
    }
    printf("    esac\n    [[ $word == -* ]] && words=$flags\n    ((COMP_CWORD == 1)) && "
           "words='--help --version");
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        printf(" %s", command->name);
    puts("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n\n"
         "complete -o default -F _goodput goodput");
    gp_catalogue_free(&catalogue);
    return GP_OK;
}
