/* The two RISC processors and their memory maps (Jaguar Technical Reference Manual, rev. 8). */
#ifndef JAGAS_ISA_CHIP_H
#define JAGAS_ISA_CHIP_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { CHIP_GPU, CHIP_DSP, CHIP_COUNT } Chip;

typedef struct ChipMap {
    const char *name;
    uint32_t ram, ram_end;               /* local RAM; vector n is at ram + 16n */
    uint32_t local, local_end;           /* reached without the bus */
    uint32_t control_space, control_end; /* the processor's own registers */
    uint32_t control;                    /* FLAGS; the others are at the offsets below */
    uint32_t vectors;
    uint32_t enables; /* the interrupt enable bits of FLAGS */
} ChipMap;

extern const ChipMap chip_maps[CHIP_COUNT];

enum {
    CONTROL_FLAGS = 0x00,
    CONTROL_MTXC = 0x04,
    CONTROL_MTXA = 0x08,
    CONTROL_PC = 0x10,
    CONTROL_CTRL = 0x14,
    CONTROL_HIDATA = 0x18, /* GPU */
    CONTROL_MOD = 0x18,    /* DSP */
    CONTROL_DIVIDE = 0x1C, /* REMAIN when read, DIVCTRL when written */
    CONTROL_MACHI = 0x20,  /* DSP */
};

enum {
    FLAG_Z = 1,
    FLAG_C = 2,
    FLAG_N = 4,
    FLAG_ALL = 7,
    FLAGS_IMASK = 1 << 3,
    FLAGS_REGPAGE = 1 << 14,
    FLAGS_DMAEN = 1 << 15,
    DIVCTRL_FIXED = 1, /* 16.16 division */
    CTRL_GO = 1,
    CTRL_SINGLE_STEP = 1 << 3,
};

enum {
    ADDRESS_MASK = 0xFFFFFF,
    MAIN_RAM_END = 0x200000,
    ROM_START = 0x800000,
    TOM_START = 0xF00000,
    JERRY_START = 0xF10000,
    BLITTER_START = 0xF02200,
    BLITTER_END = 0xF02300,
    VECTOR_BYTES = 16,
};

static inline bool chip_in_ram(Chip chip, uint32_t address)
{
    return address >= chip_maps[chip].ram && address < chip_maps[chip].ram_end;
}

static inline bool chip_in_either_ram(uint32_t address)
{
    return chip_in_ram(CHIP_GPU, address) || chip_in_ram(CHIP_DSP, address);
}

static inline Chip chip_other(Chip chip)
{
    return chip == CHIP_GPU ? CHIP_DSP : CHIP_GPU;
}

static inline bool chip_is_local(Chip chip, uint32_t address)
{
    return address >= chip_maps[chip].local && address < chip_maps[chip].local_end;
}

static inline bool chip_is_control(Chip chip, uint32_t address)
{
    return address >= chip_maps[chip].control_space && address < chip_maps[chip].control_end;
}

#endif
