package standin

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"strings"
)

// A signature is this prefix, a digest of the thinking and of everything before it but other thinking, and the
// digest of the thinking block before it. Any other signature is from a recorded session, and can't be checked.
const (
	signaturePrefix = "loopback"
	digestLen       = 32
)

// signer follows a history and knows the signature that a thinking block would get next.
type signer struct {
	prefix   hash.Hash
	previous string
}

func newSigner(r *Request) *signer {
	b := &signer{prefix: sha256.New()}
	fmt.Fprint(b.prefix, r.preamble)
	return b
}

func (b *signer) add(block Block) {
	if block.Kind != Thinking {
		fmt.Fprint(b.prefix, block.Role, block.JSON)
	} else if rest, ours := strings.CutPrefix(block.signature, signaturePrefix); ours {
		b.previous = fmt.Sprintf("%.*s", digestLen, rest)
	}
}

func (b *signer) sign(thinking string) string {
	digest := sha256.Sum256(b.prefix.Sum([]byte(thinking)))
	return fmt.Sprintf("%s%x%s", signaturePrefix, digest[:digestLen/2], b.previous)
}

func sign(r Request, thinking string) string {
	b := newSigner(&r)
	for _, block := range r.History {
		b.add(block)
	}
	return b.sign(thinking)
}

// checkBinding refuses thinking whose prefix has changed. Thinking may be left out at the start or at
// the end, never in the middle, and what was left out when a block was made must stay out.
func checkBinding(r *Request) error {
	b := newSigner(r)
	for i, block := range r.History {
		if block.Kind == Thinking && strings.HasPrefix(block.signature, signaturePrefix) {
			want := b.sign(block.Text)
			// The first block that is sent may have followed one that is now left out.
			first := b.previous == ""
			valid := block.signature == want || first && strings.HasPrefix(block.signature, want)
			if !valid {
				return fmt.Errorf("messages.%d.content.0: Invalid `signature` in `thinking` block: it is bound to a different conversation", i)
			}
		}
		b.add(block)
	}
	return nil
}
