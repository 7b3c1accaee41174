package correspondence

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/splice"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// spliceCase is patches over bare bytes. Spliced is nil if the model refuses them.
type spliceCase struct {
	Doc            string
	Patches, Saved patches
	Spliced        *string
}

// patches stands in for a format, and encodes any change as itself.
type patches []struct {
	transcript.Span
	Data string
}

func (ps patches) Encode(transcript.Change) ([]transcript.Patch, error) {
	var encoded []transcript.Patch
	for _, p := range ps {
		encoded = append(encoded, transcript.Patch{Span: p.Span, Data: []byte(p.Data)})
	}
	return encoded, nil
}

func (ps patches) apply(ctx context.Context, doc string) (string, error) {
	selection, err := admit.NewGate(transcript.FromBytes([]byte(doc)), &transcript.Index{Encoder: ps}, admit.Rules{}).Select(admit.Request{})
	if err != nil {
		return "", err
	}
	admitted, err := selection.Encode(nil)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = splice.Write(ctx, &out, admitted)
	return out.String(), err
}

func (c spliceCase) check(ctx context.Context) error {
	spliced, err := c.Patches.apply(ctx, c.Doc)
	if c.Spliced == nil {
		if refusal, refused := errors.AsType[*admit.Refusal](err); !refused || refusal.Rule != admit.Spans {
			return errors.Join(errors.New("the gate does not refuse spans that the model refuses"), err)
		}
		return nil
	}
	if err != nil || spliced != *c.Spliced {
		return errors.Join(fmt.Errorf("the splice gives %q, and the model %q", spliced, *c.Spliced), err)
	}
	if undone, err := c.Saved.apply(ctx, spliced); err != nil || undone != c.Doc {
		return errors.Join(fmt.Errorf("the saved spans give %q, not %q", undone, c.Doc), err)
	}
	return nil
}
