// Command recall fits the weights that find a failure's cause, and scores the
// views on folders of labelled logs. docs/views.md describes it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"taskd/internal/format/cause"
)

var (
	folds   = flag.Int("folds", 0, "deal the projects into `N` folds, and score each with weights fitted to the others; 0 scores the committed weights")
	keep    = flag.String("keep", "", "keep the folds' weights in `FOLDER`, and use those that it has")
	weights = flag.String("weights", "", "fit to all the logs, and write the weights to `FILE`")
	job     = flag.String("job", "", "add each set that is named with a + before it once more, as the {output} of the CI job in `FILE`")
	chart   = flag.String("chart", "", "draw recall against characters to the SVG `FILE`")
	views   = flag.String("views", "brief:32000,auto:2000,auto:8000,auto:32000", "the `VIEW:LIMIT` pairs to score")
	misses  = flag.String("misses", "", "write each view that misses a line, and what it misses, to `FOLDER`")
)

func main() {
	flag.Parse()
	if err := recall(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "recall:", err)
		os.Exit(1)
	}
}

func recall(folders []string) error {
	if len(folders) == 0 || *folds < 0 || *folds == 1 {
		return errors.New("usage: recall [-folds N] [-weights FILE] [-chart FILE] FOLDER...; each folder has a labels.jsonl, and N is 2 or more")
	}
	sets, err := readSets(folders)
	if err != nil {
		return err
	}
	deal(sets, max(*folds, 1))
	if *weights != "" {
		return writeWeights(sets, folders)
	}
	models, err := foldModels(sets)
	if err != nil {
		return err
	}
	if *chart != "" {
		return drawChart(*chart, sets, models)
	}
	return printScores(sets, models)
}

func readSets(folders []string) (sets []*set, err error) {
	for _, folder := range folders {
		folder, inJob := strings.CutPrefix(folder, "+")
		s, err := readSet(folder)
		if err != nil {
			return nil, err
		}
		sets = append(sets, s)
		if inJob {
			text, err := os.ReadFile(*job)
			if err != nil {
				return nil, fmt.Errorf("+%s needs -job: %w", folder, err)
			}
			sets = append(sets, s.inJob(string(text)))
		}
	}
	return sets, nil
}

func writeWeights(sets []*set, folders []string) error {
	lessons, err := newLessons(sets)
	if err != nil {
		return err
	}
	command := "go run ./bench/recall -weights " + *weights
	if *job != "" {
		command += " -job " + *job
	}
	return os.WriteFile(*weights, fmt.Appendf(nil, "# Fitted to %d logs by\n# %s %s\n%s", len(lessons), command, strings.Join(folders, " "), fit(lessons, -1)), 0o644)
}

// foldModels returns for each fold a model that has seen none of its projects.
func foldModels(sets []*set) (models []*cause.Model, err error) {
	if *folds == 0 {
		return []*cause.Model{cause.Fitted()}, nil
	}
	var lessons []*lesson
	for fold := range *folds {
		kept := filepath.Join(*keep, fmt.Sprintf("fold-%d-of-%d.txt", fold+1, *folds))
		if text, err := os.ReadFile(kept); err == nil && *keep != "" {
			model, err := cause.ParseModel(string(text))
			if err != nil {
				return nil, err
			}
			models = append(models, model)
			continue
		}
		if lessons == nil {
			if lessons, err = newLessons(sets); err != nil {
				return nil, err
			}
		}
		models = append(models, fit(lessons, fold))
		if *keep != "" {
			if err := writeFile(kept, "# One fold\n"+models[fold].String()); err != nil {
				return nil, err
			}
		}
	}
	return models, nil
}

func writeFile(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

func printScores(sets []*set, models []*cause.Model) error {
	fmt.Println("| logs | view | limit | recall | median | mean |\n| --- | --- | --- | --- | --- | --- |")
	for pair := range strings.SplitSeq(*views, ",") {
		var t trial
		if _, err := fmt.Sscanf(strings.Replace(pair, ":", " ", 1), "%s %d", &t.view, &t.limit); err != nil {
			return fmt.Errorf("-views has %q; write it as brief:32000", pair)
		}
		for _, s := range sets {
			if err := printScore(s, t, models); err != nil {
				return err
			}
			if t.view == "brief" && s.runs[len(s.runs)-1].baseline != nil {
				if err := printScore(s, trial{t.view, t.limit, true}, models); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func printScore(s *set, t trial, models []*cause.Model) error {
	name := s.name
	if t.baseline {
		name += ", with the baseline"
	}
	total, err := t.score(s, models)
	if err != nil {
		return err
	}
	fmt.Printf("| %s | %s | %d | %.1f | %.0f | %.0f |\n", name, t.view, t.limit, total.recall, total.median, total.mean)
	if *misses == "" {
		return nil
	}
	var report strings.Builder
	for _, o := range total.outcomes {
		fmt.Fprintf(&report, "======== %s: %.0f%% in %d characters\n%s", o.Log, 100*o.recall, o.chars, o.content)
		for _, line := range o.missed {
			report.WriteString("MISSED " + line + "\n")
		}
	}
	return writeFile(filepath.Join(*misses, fmt.Sprintf("%s %s %d.txt", name, t.view, t.limit)), report.String())
}
