/* A lock-free, multi-producer, single-consumer queue of notes whose frames are not yet stored. */
#ifndef PCLK_CPU_NOTES_H
#define PCLK_CPU_NOTES_H

#include "model/records.h"

constexpr int PCLK_MAX_PENDING_NOTES = 1024;

/* All zeros is empty. */
typedef struct pclk_notes {
    _Atomic uint32_t write_position, read_position;
    struct {
        atomic_bool is_ready;
        uint64_t frame_serial;
        pclk_note_record note;
    } slots[PCLK_MAX_PENDING_NOTES];
} pclk_notes;

/* Serial 0 is a note made outside any frame. False when full. */
bool pclk_notes_add(pclk_notes *notes, uint64_t frame_serial, const pclk_note_record *note);
/* Removes the oldest note, if it was added no later than frame `frame_serial`. */
bool pclk_notes_pop(pclk_notes *notes, uint64_t frame_serial, pclk_note_record *note);

static inline bool pclk_notes_are_pending(const pclk_notes *notes)
{
    return notes->write_position != notes->read_position;
}

#endif
