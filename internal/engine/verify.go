package engine

import (
	"errors"
	"fmt"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// verify indexes the output afresh and checks that a client would find in it the same
// conversation, with exactly the admitted changes and nothing new that would stop it.
func (t *Transcript) verify(written transcript.Doc, admitted *admit.Plan) error {
	if written.Size != admitted.Size() {
		return fmt.Errorf("it has %d bytes, not %d", written.Size, admitted.Size())
	}
	index, err := t.Format.Index(written, transcript.Options{})
	if err != nil {
		return err
	}
	change := admitted.Change()
	if fatal := index.Findings.Fatal(); len(fatal) > len(t.Findings.Fatal()) {
		return errors.New(fatal[len(fatal)-1].String())
	}
	if change.Copy != nil && index.Meta.ID != change.Copy.ID {
		return errors.New("it does not have the copy's id")
	}
	rest := index.Items
	replace := change.Replace
	withhold := change.Withhold
	for i := range t.Items {
		want := t.Items[i]
		if len(withhold) > 0 && withhold[0] == i {
			withhold = withhold[1:]
			continue
		}
		if len(replace) > 0 && replace[0].Item == i {
			want.Bytes = int64(len(replace[0].Text))
			want.ImageTokens = 0
			replace = replace[1:]
		}
		if len(rest) == 0 || !sameItem(&rest[0], &want) {
			return fmt.Errorf("item %d, from line %d, is missing or is not what the plan says", i, want.Line)
		}
		rest = rest[1:]
	}
	if change.Summary != "" {
		if len(rest) == 0 || rest[0].Kind != transcript.Prompt || rest[0].Bytes < int64(len(change.Summary)) {
			return errors.New("it does not end with the summary")
		}
		rest = rest[1:]
	}
	if len(rest) > 0 {
		return fmt.Errorf("it has %d items that the source does not", len(rest))
	}
	return nil
}

func sameItem(a, b *transcript.Item) bool {
	return a.Kind == b.Kind && a.ID == b.ID && a.Bytes == b.Bytes && a.ImageTokens == b.ImageTokens
}
