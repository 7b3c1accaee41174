package live

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Nothing in a thinking block says with which edits it was made. A history can get an edit that its thinking was made
// without: from a cut that has no position, that was made for another model, or that another proxy made meanwhile.
//
// So the first request that is sent with a new set of edits leaves a seal: a hash of its history and of those
// edits. Thinking that follows a sealed request was made with those edits. Thinking that follows an edit which no
// seal covers is withheld, and the request is sealed in its turn. A lost seal costs thinking, never a refusal.

// fingerprint identifies a request: the history that the client sent, and the edits that it got. What a client may
// change without harm from one request to the next, such as its cache marks, is no part of it.
type fingerprint struct {
	History archive.Hash `json:"history"`
	Edits   archive.Hash `json:"edits"`
}

func (f fingerprint) seal() archive.Hash {
	return sha256.Sum256(slices.Concat(f.History[:], f.Edits[:]))
}

// noEdit stands for the position of an edit where there is none.
const noEdit = -1

// sealScan goes through the requests that a history grew by, each of which ends before an answer, and looks for their seals.
type sealScan struct {
	history, edits digest
	// counted is how many items are in the hashes.
	counted int
	// unsealed is the position of the first edit that no seal covers so far, and sealed of the first that the last seal did.
	unsealed, sealed int
}

func (s *sealScan) fingerprint() fingerprint {
	return fingerprint{History: s.history.sum(), Edits: s.edits.sum()}
}

// scanSeals returns the position of the first edit that no seal covers, or noEdit, and the request's fingerprint.
// last is the fingerprint of the conversation's last request that was answered.
func (h *history) scanSeals(last fingerprint) (unsealed int, request fingerprint) {
	scan := &sealScan{history: digest{hash: sha256.New()}, edits: digest{hash: sha256.New()}, unsealed: noEdit}
	answering := false
	for i := range h.items {
		kind := h.items[i].Kind
		if kind == transcript.Context {
			continue
		}
		if kind.Answer() && !answering {
			h.endRequest(scan, last)
		}
		answering = kind.Answer()
		h.hashItem(scan, i)
	}
	h.applySeal(scan)
	request = scan.fingerprint()
	return scan.unsealed, request
}

// endRequest looks for the seal of the request that ends where the scan has come to.
func (h *history) endRequest(scan *sealScan, last fingerprint) {
	h.applySeal(scan)
	// If this conversation sent the request with other edits, the seal is from a fork with the same prompt.
	if scan.unsealed == noEdit && scan.history.sum() == last.History && scan.edits.sum() != last.Edits {
		scan.unsealed = scan.sealed
	}
}

// hashItem adds the item at position i, and its edit if it has one, to the hashes.
func (h *history) hashItem(scan *sealScan, i int) {
	item := &h.items[i]
	scan.counted++
	scan.history.add(int64(item.Kind), item.ID)
	if item.Kind == transcript.Prompt {
		scan.history.add(item.Bytes, string(content.Head(h.raw(i))))
	}
	edit := h.editOf[i]
	if !edit.made {
		return
	}
	scan.edits.add(int64(scan.counted), edit.text)
	if scan.unsealed == noEdit {
		scan.unsealed = i
	}
}

// applySeal counts the edits so far as sealed, if the request that the scan has come to has a seal.
// The history then relies on the cut that left it.
func (h *history) applySeal(scan *sealScan) {
	if scan.unsealed == noEdit {
		return
	}
	cut := h.earlier.seals[scan.fingerprint().seal()]
	if cut == nil {
		return
	}
	h.reliedOn[cut] = true
	scan.sealed = scan.unsealed
	scan.unsealed = noEdit
}

// digest is a running hash of numbered texts.
type digest struct {
	hash    hash.Hash
	scratch []byte
}

func (d *digest) add(n int64, text string) {
	d.scratch = binary.AppendVarint(d.scratch[:0], n)
	d.scratch = binary.AppendVarint(d.scratch, int64(len(text)))
	d.scratch = append(d.scratch, text...)
	d.hash.Write(d.scratch)
}

func (d *digest) sum() archive.Hash {
	d.scratch = d.hash.Sum(d.scratch[:0])
	return archive.Hash(d.scratch)
}
