/*
 * One output of one session, and everything that stores or removes it: a writer of a copy, a second one or a
 * hook, two proxies, a prune, and a forget of the session or of the output.
 * Any of them may be killed after any step. With SHORT there is one proxy.
 *
 *   stored_first   No marker is published before its original has been stored.
 *   kept           A published marker's original stays, unless the user erases it.
 *   stays_erased   Once a forget has finished, the archive has no byte of the output, unless the user archives it again.
 *
 * Spin itself finds a deadlock. A transaction is one step. A lock ends with its process.
 */
#include "step.pml"

#define WRITERS 2

/*
 * The archive has the output in the session's snapshot, and in the cuts of its conversation. A record names a file,
 * a file lists its chunks, and a row of the outputs says where in a file the output lies. Equal cuts share one file.
 */
typedef Stored { bit record; bit file; bit chunk; bit output };
Stored snapshot, cut;
#define WHOLE(s) (s.file && s.chunk && s.output)
/* The rows of the copies that are being written, and whether one that has a row is on disk. */
bit copyRow[WRITERS], hasCopy;
/* Whether the conversation has been used in the last 90 days, and whether the output is barred. */
bit used, bar;

/* The locks: how many hold the archive, and whether a prune or a forget has its turn. */
byte holds;
bit upkeep;

/* What a sweep means to delete, and the records that are newer than its last look. */
Stored doomedSnapshot, doomedCut;
bit sweeping, newSnapshot, newCut;
/* The records in which the forget of an output has found it. */
bit foundSnapshot, foundCut;

/*
 * What only the properties read. A marker's original is owed until the user begins to erase it: for a copy from when
 * that is published, and for a cut from when that or its new use is stored. erasing lasts from a forget's bar until
 * it has settled what to remove.
 */
bit everStored, storedFor[WRITERS], owed;
bit erasing, erased, archivedAgain;
hidden byte stored_first, kept, stays_erased;

inline check() {
	PROPERTY(kept, !owed || WHOLE(snapshot) || WHOLE(cut));
	PROPERTY(stays_erased, !erased || archivedAgain || !snapshot.chunk && !cut.chunk)
}

inline hold() { STEP("archive.Hold", true, holds++; held = 1) }

inline release() { holds = holds - held; held = 0 }

inline insertSnapshot() { snapshot.file = 1; snapshot.record = 1; newSnapshot = sweeping; foundSnapshot = 0 }

/* A chunk that is already there is not written again, which is why the archive is held. A person's copy lifts the bar. */
inline keepForCopy(n) {
	hold();
	STEP("archive.Keep: chunks", true, snapshot.chunk = 1; archivedAgain = archivedAgain || bar);
	STEP("archive.Keep: records", true, insertSnapshot(); copyRow[n] = 1);
	STEP("archive.listOutputs", true, snapshot.output = 1; everStored = 1; storedFor[n] = !erasing; bar = 0)
}

inline publishCopy(n) {
	STEP("session.Publish", true, hasCopy = hasCopy || copyRow[n]; owed = owed || storedFor[n]; PROPERTY(stored_first, everStored))
}

/* gobstopper apply */
proctype writer(byte n) {
	bit held;
	keepForCopy(n);
	publishCopy(n);
	LAST_STEP("session.WriteCopy", true, skip);
	END(release(); copyRow[n] = 0; storedFor[n] = 0)
}

/* gobstopper archive add --hook. With a bar it stores nothing of the output. */
proctype hook() {
	bit held, barred;
	hold();
	STEP("erase.ArchiveUnasked", true, barred = bar);
	STEP("archive.Keep: chunks", true, snapshot.chunk = snapshot.chunk || !barred);
	LAST_STEP("archive.Keep: records", true, if :: barred :: else -> insertSnapshot() fi);
	END(release(); barred = 0)
}

/* One request. It is sent with a cut that the archive has, or else it stores one: a new cut, or one that was lost. */
proctype proxy() {
	bit hasMarker;
	STEP("live.markLost", true, hasMarker = cut.record && cut.file);
	STEP("archive.AddCut", true, if
		:: hasMarker || bar
		:: else ->
			cut.chunk = 1; cut.file = 1; cut.output = 1; cut.record = 1; newCut = sweeping; foundCut = 0; used = 1;
			hasMarker = 1; everStored = 1; owed = owed || !erasing
		fi);
	STEP("live.Publish", true, PROPERTY(stored_first, everStored || !hasMarker));
	LAST_STEP("archive.ChangeState", true, if
		:: bar
		:: else -> used = 1; owed = owed || hasMarker && cut.record && !archivedAgain
		fi);
	END(hasMarker = 0)
}

#define PRUNE 0
#define FORGET 1
#define LEFTOVERS 2

/* Removal.complete: a file goes if no record that stays names it, and a chunk if no file that stays has it. */
inline doom(stored, doomed, goes) {
	doomed.record = stored.record && (goes);
	doomed.file = stored.file && (!stored.record || doomed.record);
	doomed.chunk = stored.chunk && (!stored.file || doomed.file)
}

inline spareIf(needed, doomed) { if :: needed -> doomed.record = 0; doomed.file = 0; doomed.chunk = 0 :: else fi }

inline delete(part, doomed) { part = part && !doomed; doomed = 0 }

/* A transaction of a sweep runs only while nobody holds the archive. It begins with spareNew. */
#define DELETE(name, body) \
	STEP(name, holds == 0, spareIf(newSnapshot, doomedSnapshot); spareIf(newCut, doomedCut); newSnapshot = 0; newCut = 0; body)

inline sweep(kind) {
	STEP("archive.planSweep: note", holds == 0, sweeping = 1; erasing = erasing && kind != FORGET);
	STEP("archive.planSweep: choose", true,
		doom(snapshot, doomedSnapshot, kind == FORGET || kind == PRUNE && !hasCopy);
		doom(cut, doomedCut, kind == FORGET || kind == PRUNE && !used));
	DELETE("archive.deleteSnapshot", spareIf(kind == PRUNE && hasCopy, doomedSnapshot); if
		:: doomedSnapshot.record -> delete(snapshot.record, doomedSnapshot.record); hasCopy = 0; copyRow[0] = 0; copyRow[1] = 0
		:: else
		fi);
	DELETE("archive.deleteCut", spareIf(kind == PRUNE && used && doomedCut.record, doomedCut); delete(cut.record, doomedCut.record));
	DELETE("archive.deleteConversation", used = used && !(kind == FORGET && bar));
	DELETE("archive.deleteOutput", snapshot.output = snapshot.output && !doomedSnapshot.file; cut.output = cut.output && !doomedCut.file);
	DELETE("archive.deleteFile", delete(snapshot.file, doomedSnapshot.file); delete(cut.file, doomedCut.file));
	DELETE("archive.deleteChunk", delete(snapshot.chunk, doomedSnapshot.chunk); delete(cut.chunk, doomedCut.chunk); sweeping = 0)
}

inline takeTurn() { STEP("archive.lockUpkeep", !upkeep, upkeep = 1; hasTurn = 1) }

/* What a sweep had in mind ends with it. */
inline endTurn() {
	if
	:: hasTurn ->
		upkeep = 0; hasTurn = 0; spareIf(true, doomedSnapshot); spareIf(true, doomedCut);
		sweeping = 0; newSnapshot = 0; newCut = 0; foundSnapshot = 0; foundCut = 0
	:: else
	fi
}

/* gobstopper archive prune --yes, with an age that lets every snapshot go */
proctype prune() {
	bit hasTurn;
	takeTurn();
	sweep(PRUNE);
	END(endTurn())
}

inline setBar() { bar = 1; erasing = 1; owed = 0; storedFor[0] = 0; storedFor[1] = 0 }

/* gobstopper archive forget SESSION */
proctype forgetSession() {
	bit hasTurn;
	STEP("archive.Forget", holds == 0, setBar());
	takeTurn();
	sweep(FORGET);
	LAST_STEP("archive.finishForgetting", true, erased = 1);
	END(endTurn())
}

/* gobstopper archive forget REF. The records that it has found get files without the output, and so leave this model. */
proctype forgetOutput() {
	bit hasTurn;
	takeTurn();
	STEP("archive.Erase: bar", holds == 0, setBar());
	STEP("archive.Erase: find", true, foundSnapshot = snapshot.record; foundCut = cut.record);
	STEP("archive.swap", holds == 0,
		bar = 1; erasing = 0; snapshot.output = 0; cut.output = 0; delete(snapshot.record, foundSnapshot); delete(cut.record, foundCut));
	sweep(LEFTOVERS);
	LAST_STEP("archive.finishForgetting", true, erased = 1);
	END(endTurn())
}

/* The archive may already have the session, or a cut of a conversation that has long been idle. */
init {
	atomic {
		if
		:: skip
		:: snapshot.chunk = 1; snapshot.file = 1; snapshot.record = 1
		:: cut.chunk = 1; cut.file = 1; cut.output = 1; cut.record = 1; everStored = 1
		fi;
		run writer(0);
		if
		:: run writer(1)
		:: run hook()
		fi;
		run proxy();
#ifndef SHORT
		run proxy();
#endif
		run prune();
		if
		:: run forgetSession()
		:: run forgetOutput()
		fi
	}
}
