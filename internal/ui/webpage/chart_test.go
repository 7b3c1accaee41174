package webpage

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAnAxisHasRoundLevels(t *testing.T) {
	for _, c := range []struct {
		lowest, highest, finest float64
		want                    []Level
	}{
		{0, 130_000, 1, []Level{{100, "0"}, {66.667, "50000"}, {33.333, "100000"}, {0, "150000"}}},
		{-0.4, 2.6, 0.01, []Level{{100, "-1"}, {75, "0"}, {50, "1"}, {25, "2"}, {0, "3"}}},
		{-0.015, -0.001, 0.01, []Level{{100, "-0.02"}, {50, "-0.01"}, {0, "0"}}},
		{0, 0, 1, []Level{{100, "0"}, {0, "1"}}},
	} {
		got := NewAxis(c.lowest, c.highest, c.finest).Levels(func(value float64) string { return fmt.Sprint(value) })
		if !slices.Equal(got, c.want) {
			t.Errorf("from %g to %g: got %v, want %v", c.lowest, c.highest, got, c.want)
		}
	}
}

func TestAnAxisHoldsItsValuesAndZero(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lowest := rapid.Float64Range(-1e12, 1e12).Draw(t, "lowest")
		highest := rapid.Float64Range(lowest, 1e12).Draw(t, "highest")
		axis := NewAxis(lowest, highest, 0.01)
		for _, value := range []float64{lowest, 0, highest} {
			if y := axis.Y(value); !(y >= 0 && y <= 100) {
				t.Errorf("%g is at %g%%", value, y)
			}
		}
		if levels := axis.below + axis.above + 1; levels > 8 {
			t.Errorf("it has %d levels", levels)
		}
	})
}

func TestTicksAreEvenAndLeaveRoomAtTheEnd(t *testing.T) {
	for steps, want := range map[int][]int{0: nil, 1: {0}, 6: {0, 1, 2, 3, 4, 5}, 10: {0, 2, 4, 6, 8}, 13: {0, 3, 6, 9}, 304: {0, 51, 102, 153, 204, 255}} {
		if got := TickSteps(steps); !slices.Equal(got, want) {
			t.Errorf("%d steps: got %v, want %v", steps, got, want)
		}
	}
}
