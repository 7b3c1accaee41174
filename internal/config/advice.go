package config

import "github.com/gobstopper/gobstopper/internal/plan"

var commandAdvice = map[plan.Advice]string{
	plan.Enable:          "; turn it on with `gobstopper config enable`",
	plan.LowerTrigger:    "; try a lower --trigger, or --strategy auto",
	plan.LowerFloor:      "; try a lower --floor",
	plan.LowerMinSavings: "; try a lower --min-savings",
	plan.UseNative:       "; try --strategy native",
}

// Advise follows the reason for a plan with its advice, if any, in the words of the command line.
func Advise(reason string, advice plan.Advice) string { return reason + commandAdvice[advice] }
