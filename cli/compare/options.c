#include "cli/compare/options.h"

#include "cli/cli.h"
#include "cli/report/files.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>

static const double MAX_SECONDS = 1e9;
constexpr int OPTION_PATH = 1; /* what getopt_long returns for an argument that is not an option */

const char compare_usage[] =
    "usage: passclock compare (A B | A... --vs B...) [OPTIONS]\n"
    "\n"
    "Shows what changed from A to B, largest cause first, with 95% intervals. Each file\n"
    "is a capture, or a MangoHud, PresentMon, OCAT or CapFrameX log. With several runs\n"
    "on a side, the intervals include the variance between runs.\n"
    "\n"
    "  --fail-above PERCENT  gate on the steady frames and the stutter. The exit status\n"
    "                        is 0 for a pass, 1 for a regression and 3 if inconclusive\n"
    "  --json                print JSON\n"
    "  --markdown            print Markdown, for a pull request\n"
    "  --html OUT            also write one self-contained page with the runs overlaid\n"
    "  --from SECONDS        only frames from this time; by default, from the end of\n"
    "                        loading. --from 0 includes loading\n"
    "  --to SECONDS          only frames before this time\n"
    "  --app NAME            the process to take from a log with several\n"
    "  --tag NAME            only frames with this tag\n"
    "  --range NAME          only frames in this range\n"
    "  --segment N           only this segment\n"
    "\n"
    "The last six apply to both sides. Given twice, the second is for B.\n";

typedef struct option_parser {
    compare_options *options;
    bool was_given[UCHAR_MAX + 1];
} option_parser;

static bool add_path(option_parser *parser, const char *path)
{
    const int side_index = parser->was_given['v'];
    compare_side_options *side = &parser->options->sides[side_index];
    if (side->path_count == PCLK_COMPARE_MAX_RUNS)
        return cli_error("side %c has more than %zu files", "AB"[side_index],
                         PCLK_COMPARE_MAX_RUNS);
    side->paths[side->path_count++] = path;
    return true;
}

static bool apply_side_option(compare_side_options *side, int option)
{
    switch (option) {
    case 'a':
        side->app = optarg;
        return true;
    case 't':
        side->selection.tag = optarg;
        return true;
    case 'r':
        side->selection.range = optarg;
        return true;
    case 's':
        return cli_parse_segment(optarg, &side->selection.segment);
    case 'F':
        side->has_from = true;
        return cli_parse_number("--from", optarg, 0, MAX_SECONDS, &side->selection.from);
    default:
        return cli_parse_number("--to", optarg, 1e-9, MAX_SECONDS, &side->selection.to);
    }
}

static bool apply_option(option_parser *parser, int option, const char *argument)
{
    compare_options *options = parser->options;
    const bool is_repeated = parser->was_given[option];
    parser->was_given[option] = true;
    switch (option) {
    case OPTION_PATH:
        return add_path(parser, optarg);
    case 'h':
        return options->shows_help = true;
    case 'v':
        return !is_repeated || cli_error("--vs is given twice; a comparison has two sides");
    case 'j':
    case 'm':
        options->format = option == 'j' ? COMPARE_FORMAT_JSON : COMPARE_FORMAT_MARKDOWN;
        return true;
    case 'H':
        options->html_path = optarg;
        return true;
    case 'f':
        return cli_parse_number("--fail-above", optarg, 0, 1e6, &options->limit_percent);
    case ':':
    case '?':
        return cli_error(option == ':' ? "%s needs a value" : "unknown option '%s'; try --help",
                         argument);
    default:
        return (is_repeated || apply_side_option(&options->sides[0], option)) &&
               apply_side_option(&options->sides[1], option);
    }
}

static bool check_side(const compare_side_options *side, const char *html_path)
{
    const cli_selection *selection = &side->selection;
    if (selection->to > 0 && selection->to <= selection->from)
        return cli_error("--to is %g, which is not after --from %g", selection->to,
                         selection->from);
    for (size_t i = 0; html_path && i < side->path_count; i++) {
        if (cli_would_overwrite(side->paths[i], html_path))
            return cli_error("--html %s would overwrite the input %s", html_path, side->paths[i]);
    }
    return true;
}

static bool check_options(const option_parser *parser)
{
    const compare_options *options = parser->options;
    const compare_side_options *sides = options->sides;
    const char *html_path = options->html_path;
    const int stdout_format_count =
        parser->was_given['j'] + parser->was_given['m'] + compare_has_html_on_stdout(options);
    if (sides[0].path_count == 0 || sides[1].path_count == 0)
        return cli_error(
            "compare needs two files, A B, or files on both sides of --vs; it has %zu%s",
            sides[0].path_count + sides[1].path_count,
            parser->was_given['v'] ? " on one side" : " and no --vs");
    if (stdout_format_count > 1)
        return cli_error("give only one of --json, --markdown and --html -");
    if (html_path && !html_path[0])
        return cli_error("--html needs a file name");
    return check_side(&sides[0], html_path) && check_side(&sides[1], html_path) &&
           (!html_path || cli_check_output(html_path));
}

bool compare_parse_options(int argc, char **argv, compare_options *options)
{
    static const struct option long_options[] = {
        {"help", no_argument, nullptr, 'h'},
        {"vs", no_argument, nullptr, 'v'},
        {"json", no_argument, nullptr, 'j'},
        {"markdown", no_argument, nullptr, 'm'},
        {"html", required_argument, nullptr, 'H'},
        {"fail-above", required_argument, nullptr, 'f'},
        {"from", required_argument, nullptr, 'F'},
        {"to", required_argument, nullptr, 'T'},
        {"app", required_argument, nullptr, 'a'},
        {"tag", required_argument, nullptr, 't'},
        {"range", required_argument, nullptr, 'r'},
        {"segment", required_argument, nullptr, 's'},
        {0},
    };
    *options = (compare_options){.limit_percent = NAN};
    option_parser parser = {.options = options};
    /* The leading '-' keeps the arguments in order, and only a reinitialisation reads it. */
    optind = 0;
    for (int option; (option = getopt_long(argc, argv, "-:h", long_options, nullptr)) != -1;) {
        if (!apply_option(&parser, option, argv[optind - 1]))
            return false;
    }
    for (int i = optind; i < argc; i++) {
        if (!add_path(&parser, argv[i]))
            return false;
    }
    compare_side_options *a = &options->sides[0], *b = &options->sides[1];
    if (!parser.was_given['v'] && a->path_count == 2)
        b->paths[b->path_count++] = a->paths[--a->path_count];
    return options->shows_help || check_options(&parser);
}
