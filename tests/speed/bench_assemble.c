/* Times plain assembly against another assembler, by processor time over alternating runs.
 *
 *   bench_assemble JAGAS OTHER [UNITS]
 *
 * It generates its own sources. UNITS adds real ones, a line for each, with tabs between the
 * fields: the working folder, the value of RMACPATH (or -), and the arguments without -o. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"
#include "source/files.h"

enum { ROUNDS = 7 };

#ifdef __APPLE__
enum { RSS_PER_MB = 1 << 20 };
#else
enum { RSS_PER_MB = 1 << 10 };
#endif

typedef struct Unit {
    const char *folder, *path_list;
    VEC(const char *) words; /* the first is left for the program, and the last is NULL */
} Unit;

typedef VEC(Unit) Units;

typedef struct Bench {
    Arena arena;
    const char *programs[2];
    const char *source, *output;
} Bench;

typedef struct Cost {
    double seconds;
    long peak;
    bool failed;
} Cost;

static void become(const char *program, Unit *unit)
{
    int quiet = open("/dev/null", O_WRONLY);
    unit->words.at[0] = program;
    if (strcmp(unit->path_list, "-") != 0)
        setenv("RMACPATH", unit->path_list, 1);
    if (chdir(unit->folder) == 0 && dup2(quiet, STDOUT_FILENO) >= 0 &&
        dup2(quiet, STDERR_FILENO) >= 0)
        execvp(program, (char *const *)unit->words.at);
    _exit(EXIT_FAILURE);
}

static void run_unit(const char *program, Unit *unit, Cost *cost)
{
    pid_t child = fork();
    if (child == 0)
        become(program, unit);
    int status = -1;
    struct rusage usage = {0};
    cost->failed |= child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0;
    cost->seconds += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    cost->peak = usage.ru_maxrss > cost->peak ? usage.ru_maxrss : cost->peak;
}

static int by_time(const void *a, const void *b)
{
    double first = ((const Cost *)a)->seconds, second = ((const Cost *)b)->seconds;
    return (first > second) - (first < second);
}

/* Prints the medians. Returns whether jagas assembled everything. */
static bool compare(const Bench *bench, const char *title, Units units, int programs)
{
    Cost costs[2][ROUNDS] = {0};
    for (int round = 0; round < ROUNDS; round++)
        VEC_EACH(Unit, unit, units)
            for (int i = 0; i < programs; i++)
                run_unit(bench->programs[i], unit, &costs[i][round]);
    printf("%-28s", title);
    for (int i = 0; i < programs; i++) {
        qsort(costs[i], ROUNDS, sizeof(Cost), by_time);
        const Cost *median = &costs[i][ROUNDS / 2];
        if (median->failed)
            printf("%19s", "failed");
        else
            printf("%9.1f ms %3ld MB", median->seconds * 1000, median->peak / RSS_PER_MB);
    }
    if (programs == 2 && !costs[0][0].failed && !costs[1][0].failed)
        printf("%8.2f", costs[0][ROUNDS / 2].seconds / costs[1][ROUNDS / 2].seconds);
    printf("\n");
    fflush(stdout);
    return !costs[0][0].failed;
}

static void add_unit(Bench *bench, Units *units, char *fields)
{
    Unit unit = {.folder = strtok(fields, "\t")};
    unit.path_list = strtok(NULL, "\t");
    if (!unit.path_list)
        return;
    VEC_PUSH(&bench->arena, unit.words, "");
    VEC_PUSH(&bench->arena, unit.words, "-o");
    VEC_PUSH(&bench->arena, unit.words, bench->output);
    for (const char *word = ""; word;) {
        word = strtok(NULL, "\t");
        VEC_PUSH(&bench->arena, unit.words, word);
    }
    VEC_PUSH(&bench->arena, *units, unit);
}

static void write_code(FILE *out, unsigned lines)
{
    for (unsigned n = 0; n < lines / 20; n++)
        fprintf(out,
                "loop%u:\n\tmovei\t#next%u,r20\t; where to go on\n\tload\t(r14+%u),r1\n"
                "\tmoveq\t#%u,r2\n\tadd\tr1,r2\t\t; the running sum\n\tshlq\t#2,r2\n"
                "\tmovei\t#BASE+%u*4,r3\n\tstore\tr2,(r3)\n\tsubq\t#1,count\n\tjr\tne,loop%u\n"
                "\tnop\n\timult\tr4,r5\n\tsharq\t#14,r5\n\tcmpq\t#0,r5\n\tjump\tmi,(r20)\n"
                "\tmove\tr5,r6\n\tloadw\t(r7),r8\n\txor\tr8,r6\n\taddqt\t#2,r7\nnext%u:\tnop\n",
                n, n, n % 32 + 1, n % 32, n % 256, n, n);
}

/* Short lines in no pattern, without symbols: the worst case for jagas. */
static void write_bare_code(FILE *out, unsigned lines)
{
    static const char *const forms[][3] = {
        {"add\tr", ",r", ""},    {"move\tr", ",r", ""},       {"moveq\t#", ",r", ""},
        {"load\t(r", "),r", ""}, {"movei\t#$F030", ",r", ""}, {"store\tr", ",(r14+", ")"},
    };
    uint32_t seed = 1;
    for (unsigned n = 0; n < lines; n++) {
        seed = seed * 1664525 + 1013904223;
        const char *const *form = forms[(seed >> 24) % COUNT_OF(forms)];
        fprintf(out, "\t%s%u%s%u%s\n", form[0], seed >> 8 & 31, form[1], (seed >> 16) % 31 + 1,
                form[2]);
    }
}

static void write_labels(FILE *out, unsigned labels)
{
    for (unsigned n = 0; n < labels; n++)
        fprintf(out, "label%u:\tdc.l\tlabel%u\n", n, labels - 1 - n);
}

static void write_calls(FILE *out, unsigned calls)
{
    fputs(".macro\tscale\tvalue,by\n\tmoveq\t#\\by,r0\n\tmult\tr0,\\value\n.endm\n", out);
    for (unsigned n = 0; n < calls; n++)
        fprintf(out, "\tscale\tr%u,%u\n", n % 31 + 1, n % 32);
}

/* The tenfold size shows how jagas scales; the other assembler may need minutes for it. */
static bool compare_generated(Bench *bench, void (*write)(FILE *, unsigned), const char *things,
                              unsigned count)
{
    Units units = {0};
    bool sound = true;
    add_unit(bench, &units, arena_printf(&bench->arena, ".\t-\t-fr\t%s", bench->source));
    for (int programs = 2; programs && sound; programs--, count *= 10) {
        FILE *out = fopen(bench->source, "w");
        if (!out)
            return false;
        fputs("\t.gpu\n\t.org\t$4000\nBASE\tequ\t$F03800\ncount\t.equr\tr9\n", out);
        write(out, count);
        sound =
            fclose(out) == 0 &&
            compare(bench, arena_printf(&bench->arena, "%u %s", count, things), units, programs);
    }
    return sound;
}

static bool compare_listed(Bench *bench, const char *path)
{
    Files files = {.arena = &bench->arena};
    const SourceFile *file = files_read(&files, path);
    Units units = {0};
    if (!file) {
        perror(path);
        return false;
    }
    for (const char *line = file->bytes; *line; line += strspn(line, "\r\n")) {
        size_t length = strcspn(line, "\r\n");
        add_unit(bench, &units, arena_string(&bench->arena, line, length));
        line += length;
    }
    return compare(bench, arena_printf(&bench->arena, "%u listed units", units.count), units, 2);
}

int main(int argc, char **argv)
{
    Bench bench = {0};
    char folder[] = "/tmp/jagas-bench-XXXXXX";
    if (argc < 3 || argc > 4 || !mkdtemp(folder)) {
        fputs("usage: bench_assemble JAGAS OTHER [UNITS]\n", stderr);
        return 2;
    }
    for (int i = 0; i < 2; i++)
        bench.programs[i] = system_real_path(&bench.arena, argv[i + 1]);
    bench.source = files_join(&bench.arena, folder, "bench.s");
    bench.output = files_join(&bench.arena, folder, "bench.o");
    printf("%-28s%19s%19s%8s\n", "", "jagas", "other", "ratio");
    bool sound = (argc < 4 || compare_listed(&bench, argv[3])) &&
                 compare_generated(&bench, write_code, "lines of RISC code", 200000) &&
                 compare_generated(&bench, write_bare_code, "bare instructions", 200000) &&
                 compare_generated(&bench, write_labels, "labels", 20000) &&
                 compare_generated(&bench, write_calls, "macro calls", 50000);
    remove(bench.source);
    remove(bench.output);
    remove(folder);
    arena_free(&bench.arena);
    return !sound;
}
