/* Prints the simulated cycles for each second of processor time that --run --profile achieves, on
 * programs that keep the pipeline, the bus and the blitter busy. It takes no arguments. */
#include <time.h>

#include "profile/profile.h"
#include "recover/recover.h"
#include "support/harness.h"

enum { CYCLES = 10000000, ROUNDS = 3, VIDEO = 258 };

#define START(chip, base)                                                                          \
    " ." chip "\n .org " base "\n movei #top,r10\n movei #$4000,r11\n movei #$8000,r12\n"
#define GPU START("gpu", "$F03000")
#define AGAIN " addq #1,r5\n jump (r10)\n nop\n"
#define COPY "top: load (r11),r1\n add r1,r2\n store r2,(r12)\n"
/* 320 by 200 pixels of 16 bits, from $140000 to $100000. */
#define BLIT(mode, command, meanwhile)                                                             \
    GPU " movei #$F02200,r14\n movei #$100000,r0\n store r0,(r14)\n movei #$140000,r0\n"           \
        " store r0,(r14+9)\n movei #$4220+" mode ",r0\n store r0,(r14+1)\n store r0,(r14+10)\n"    \
        " movei #$1FEC0,r0\n store r0,(r14+4)\n store r0,(r14+13)\n movei #$C80140,r0\n"           \
        " store r0,(r14+15)\n movei #" command ",r3\n moveq #0,r4\n"                               \
        "top: store r4,(r14+3)\n store r4,(r14+12)\n store r3,(r14+14)\n"                          \
        "wait: " meanwhile "\n load (r14+14),r0\n btst #0,r0\n jr eq,wait\n nop\n" AGAIN

static const struct {
    const char *name, *source;
} programs[] = {
    {"arithmetic, no stall", GPU "top: .rept 16\n add r1,r2\n add r3,r4\n .endr\n" AGAIN},
    {"GPU, a stream of loads",
     GPU "top: .rept 8\n load (r11),r1\n addqt #4,r11\n bclr #20,r11\n .endr\n" AGAIN},
    {"GPU, a copy", GPU COPY AGAIN},
    {"DSP, a copy", START("dsp", "$F1B000") COPY AGAIN},
    {"a fill in pixels", BLIT("$10000", "$10200", "nop")},
    {"a copy in phrases, and loads", BLIT("0", "$1800601", "load (r11),r1")},
};

static double cycles_a_second(const char *source)
{
    Arena arena = {0};
    const Program *program = test_program(&arena, source);
    Profile *profile = profile_new(&arena, program, 0);
    profile->graph = recover_graph(&arena, program, NULL);
    SimOptions options = {
        .masters = {.refresh = true, .blitter = true, .video = true, .line = VIDEO},
        .max_cycles = CYCLES,
        .on_step = profile_step,
        .context = profile};
    clock_t start = clock();
    uint64_t cycles = sim_run(machine_for_block(&arena, program, 0), &options).cycles;
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    arena_free(&arena);
    return (double)cycles / seconds;
}

int main(void)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        double best = 0;
        for (int round = 0; round < ROUNDS; round++) {
            double rate = cycles_a_second(programs[i].source);
            best = rate > best ? rate : best;
        }
        printf("%6.1f million cycles a second: %s\n", best / 1e6, programs[i].name);
    }
    return 0;
}
