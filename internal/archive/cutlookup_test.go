package archive

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func idsOf(cuts []Cut) (ids []int64) {
	for _, cut := range cuts {
		ids = append(ids, cut.ID)
	}
	return ids
}

func TestACutIsFoundByItsPositionOrElseByItsKeys(t *testing.T) {
	ctx, a := t.Context(), sure(Open(t.TempDir()))
	defer func() { _ = a.Close() }()
	output := transcript.FromBytes([]byte(`"output"`))
	originals := []transcript.Original{{Item: &transcript.Item{ID: "call", Span: output.Whole()}}}
	sure(a.AddCut(ctx, Cut{Position: transcript.Position{1}}, output, originals))
	sure(a.AddCut(ctx, Cut{Opening: Hash{2}}, output, originals))
	sure(a.AddCut(ctx, Cut{Opening: Hash{2}, Seal: Hash{3}}, output, nil))
	sure(a.AddCut(ctx, Cut{Restored: []Restoration{{Call: "stub"}}}, output, nil))
	many := make([]transcript.Position, 1000)
	many[999] = transcript.Position{1}
	for _, c := range []struct {
		query CutQuery
		want  []int64
	}{
		{CutQuery{Positions: many}, []int64{1}},
		{CutQuery{Positions: many[:999], Keys: []string{"other"}}, nil},
		{CutQuery{Keys: []string{"call", "stub"}}, []int64{2, 4}},
		{CutQuery{Keys: []string{fmt.Sprintf("02%062d", 0)}}, []int64{3}},
	} {
		if got := idsOf(sure(a.FindCuts(ctx, c.query))); !slices.Equal(got, c.want) {
			t.Errorf("%d positions and the keys %q find %v, want %v", len(c.query.Positions), c.query.Keys, got, c.want)
		}
	}
}

func TestNewsListsWhatWasAddedOrSaysToAskAfresh(t *testing.T) {
	ctx := t.Context()
	a, other := sure(Open(t.TempDir())), sure(Open(t.TempDir()))
	defer func() { _, _ = a.Close(), other.Close() }()
	add := func(to *Archive, position byte) {
		sure(to.AddCut(ctx, Cut{Position: transcript.Position{position}}, transcript.Doc{}, nil))
	}
	var news News
	expect := func(from *Archive, when string, afresh bool, positions int, unplaced bool) {
		t.Helper()
		news = sure(from.CutsSince(ctx, news))
		if news.Afresh != afresh || len(news.Positions) != positions || news.HasUnplaced != unplaced {
			t.Errorf("%s: %+v", when, news)
		}
	}
	expect(a, "at first", true, 0, false)
	add(a, 1)
	add(a, 2)
	expect(a, "after two cuts", false, 2, false)
	expect(a, "after nothing", false, 0, false)
	add(a, 0)
	expect(a, "after a cut without a position", true, 0, true)
	for position := range byte(4) {
		add(other, 5+position)
	}
	expect(other, "of another archive with the same IDs", true, 0, false)
}
