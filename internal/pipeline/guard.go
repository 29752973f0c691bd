package pipeline

import (
	"maps"
	"math"
	"reflect"
	"strconv"
	"strings"
	"text/template"

	"github.com/grafana/regexp"
)

// turnCost is what one turn of a template's loop costs.
const turnCost = 64

// bind returns the functions for one executor.
func (x *executor) bind(functions template.FuncMap, constants patterns, guarded bool) template.FuncMap {
	bound := maps.Clone(functions)
	if guarded {
		for name, function := range functions {
			foresee := forecasts[name]
			if findsAllMatches.MatchString(name) {
				foresee = x.searching(constants)
			}
			bound[name] = x.guard(function, foresee)
		}
	}
	bound[turnFunction] = func() string {
		x.run.budget.charge(turnCost)
		x.checkBudget()
		return ""
	}
	return bound
}

// checkBudget ends the template by a panic, which text/template turns into an error.
func (x *executor) checkBudget() {
	if x.run.timeCall(); x.run.budget.spent() {
		panic(errOverBudget)
	}
}

// guard makes a function charge for its arguments and its result.
func (x *executor) guard(function any, foresee forecast) any {
	inner := reflect.ValueOf(function)
	call := inner.Call
	if inner.Type().IsVariadic() {
		call = inner.CallSlice
	}
	return reflect.MakeFunc(inner.Type(), func(arguments []reflect.Value) []reflect.Value {
		budget := &x.run.budget
		before := budget.left
		for _, argument := range arguments {
			budget.chargeValue(argument)
		}
		if foresee != nil && !budget.spent() && foresee(arguments, before-budget.left) > budget.left {
			budget.exhaust()
		}
		x.checkBudget()
		results := call(arguments)
		budget.chargeValue(results[0])
		return results
	}).Interface()
}

// forecast bounds what a call would cost, given its arguments and their size.
type forecast func(arguments []reflect.Value, size int) int

var forecasts = map[string]forecast{
	"printf":  formatting,
	"replace": replacing(2, 0, 1), "Replace": replacing(0, 1, 2),
	"split": splitting(1), "splitn": splitting(2), "splitList": splitting(1),
	"indent": indenting, "nindent": indenting,
	"Trim": trimming, "TrimLeft": trimming, "TrimRight": trimming, "trimAll": trimming, "trimall": trimming,
	"join": func(a []reflect.Value, _ int) int {
		if list := a[1].Elem(); list.Kind() == reflect.Slice {
			return a[0].Len() * list.Len()
		}
		return 0
	},
}

var findsAllMatches = regexp.MustCompile(`^(?:r|mustR)egex(?:FindAll|Split|ReplaceAll)`)

// searching rehearses a search that could be slow or have a large result.
func (x *executor) searching(constants patterns) forecast {
	return func(a []reflect.Value, _ int) int {
		text, with := a[1].String(), ""
		if a[2].Kind() == reflect.String {
			with = a[2].String()
		}
		if len(text) <= shortText && len(with) <= shortText {
			return 0
		}
		return len(x.run.findAll(constants.get(a[0].String()), text))*len(with) + strings.Count(with, "$")*len(text)
	}
}

func replacing(text, old, with int) forecast {
	return func(a []reflect.Value, _ int) int {
		return strings.Count(a[text].String(), a[old].String()) * a[with].Len()
	}
}

func splitting(text int) forecast {
	return func(a []reflect.Value, _ int) int { return strings.Count(a[text].String(), a[0].String()) * turnCost }
}

func indenting(a []reflect.Value, _ int) int {
	return int(min(a[0].Int(), math.MaxInt32)) * (strings.Count(a[1].String(), "\n") + 1)
}

// trimming may search the set of characters once for each character of the text.
func trimming(a []reflect.Value, _ int) int { return a[0].Len() * a[1].Len() / itemCost }

var (
	verbOptions = regexp.MustCompile(`%[-+# \d.\[\]*]+`)
	digits      = regexp.MustCompile(`\d+`)
)

// formatting allows for every verb naming the largest argument, and for a width padding each item of a list.
func formatting(a []reflect.Value, size int) int {
	format, width := a[0].String(), 0
	for _, options := range verbOptions.FindAllString(format, -1) {
		if strings.Contains(options, "*") {
			return math.MaxInt
		}
		for _, number := range digits.FindAllString(options, -1) {
			parsed, _ := strconv.ParseInt(number, 10, 20) // One that is too large comes back as the largest.
			width = max(width, int(parsed))
		}
	}
	return strings.Count(format, "%") * min(size+size/itemCost*width, math.MaxInt32)
}
