#include "driver/arguments.h"

static const char assembling[] =
    "Usage: jagas [options] source...\n"
    "Assembles GPU, DSP, 68000 and object processor code for the Atari Jaguar.\n"
    "The source - is standard input.\n"
    "\n"
    "Assembling, as rmac does (-d -i -m -n -4 -g +o ~o act on later sources):\n"
    "  -o FILE                the output; by default the source's name with .o\n"
    "  -fb, -fe, -fr          write a BSD object (the default), ELF or raw bytes\n"
    "  -dNAME[=VALUE]         define a symbol\n"
    "  -iFOLDER               search it for includes, in place of RMACPATH\n"
    "  -mPROCESSOR            start with 68000, tom (GPU) or jerry (DSP)\n"
    "  -rw -rl -rp -rd -rq    pad the sections to 2, 4, 8, 16 or 32 bytes\n"
    "  -u                     make undefined symbols external\n"
    "  -n                     put no nop before a movei in a delay slot\n"
    "  -4                     give the operators C's precedence\n"
    "  +oN, ~oN, +oall, -s    turn 68000 optimizations on or off; note each\n"
    "  -g                     add source and line records to a BSD object\n"
    "  -l[*][FILE], -yLINES   write a listing, with * unpaged; its page length\n"
    "  -e[FILE], -v           send diagnostics to a file; print section sizes\n"
    "\n"
    "Under --dialect=lyxass, or called as lyxass, the short options are lyxass's:\n"
    "  -o FILE, -d            the output; leave out its header\n"
    "  -D NAME[=VALUE], -w    define a symbol; show warnings\n"
    "  -s, -sh, -r            write the exported names, in decimal or hex; print them\n"
    "  -tg, -tD, -x ADDRESS   start with gpu or dsp; start with a run\n"
    "  -nc                    take /* for two operators\n";

void help_print(FILE *stream)
{
    fputs(assembling, stream);
    options_print(stream);
    fputs("\nExit status: 0 success, 1 faulty input, 2 wrong command line. See jagas(1).\n",
          stream);
}
