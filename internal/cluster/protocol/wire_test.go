package protocol

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"taskd/internal/task"
)

var update = flag.Bool("update", false, "write the sample anew")

// wire is all that crosses machines as JSON.
type wire struct {
	Terms     Terms          `json:"terms"`
	Order     Order          `json:"order"`
	Report    task.Report    `json:"report"`
	Room      Room           `json:"room"`
	Join      Join           `json:"join"`
	Hello     Hello          `json:"hello"`
	Welcome   Welcome        `json:"welcome"`
	Variables Variables      `json:"variables"`
	Question  Question       `json:"question"`
	Answer    Answer         `json:"answer"`
	Signal    Signal         `json:"signal"`
	Processes Processes      `json:"processes"`
	Seen      task.Processes `json:"processes_seen"`
	Error     task.Error     `json:"error"`
}

// fill gives every field a value, and fails for one without a tag. A type that it has filled before stays empty.
func fill(t *testing.T, v reflect.Value, filled map[reflect.Type]bool) {
	switch value := v.Addr().Interface().(type) {
	case *time.Time:
		*value = time.Unix(1, 0).UTC()
	case *json.RawMessage:
		*value = []byte("1")
	default:
		fillKind(t, v, filled)
	}
}

func fillKind(t *testing.T, v reflect.Value, filled map[reflect.Type]bool) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString("a")
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), filled)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0), filled)
	case reflect.Map:
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, key, filled)
		fill(t, element, filled)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, element)
	case reflect.Struct:
		if !filled[v.Type()] {
			filled[v.Type()] = true
			fillStruct(t, v, filled)
		}
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func fillStruct(t *testing.T, v reflect.Value, filled map[reflect.Type]bool) {
	for i := range v.NumField() {
		field := v.Type().Field(i)
		tag := field.Tag.Get("json")
		// The parameters of a task are an object, which they spell themselves.
		if tag == "" && !field.Anonymous && v.Type() != reflect.TypeFor[task.Params]().Elem() {
			t.Errorf("%s.%s crosses machines, and has no tag", v.Type(), field.Name)
		}
		if tag != "-" {
			fill(t, v.Field(i), filled)
		}
	}
}

// A field may be added if a peer can do without it. Any other change raises Number.
func TestWhatCrossesMachinesIsFrozen(t *testing.T) {
	const path = "testdata/wire.json"
	var all wire
	fill(t, reflect.ValueOf(&all).Elem(), map[reflect.Type]bool{})
	now, err := json.MarshalIndent(all, "", " ")
	if now = append(now, '\n'); *update && err == nil {
		err = os.WriteFile(path, now, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	frozen, _ := os.ReadFile(path)
	got, want := bytes.Split(now, []byte("\n")), bytes.Split(frozen, []byte("\n"))
	for i := range got {
		if i >= len(want) || !bytes.Equal(got[i], want[i]) {
			t.Fatalf("line %d of %s would be %s; if that is meant, run this test with -update", i+1, path, got[i])
		}
	}
}

func TestWhatProtocolOneLeftInAStreamIsRead(t *testing.T) {
	offer, _ := Decode("t.O.U.offer.a~b", map[string][]string{"Taskd": {"secret"}},
		[]byte(`{"definition":{"argv":["true"],"cwd":"/"},"env":["A=b"],"in_home":".","id":4,"from":"laptop"}`))
	want := Terms{Definition: task.Definition{Argv: []task.Text{"true"}, Cwd: "/"}, Env: []task.Text{"A=b"}, InHome: ".", ID: 4, From: "laptop"}
	if !offer.Secret || !reflect.DeepEqual(*offer.Terms, want) || offer.Party != OfferParty("a.b", 0) {
		t.Errorf("the offer is %+v, with %+v", offer, offer.Terms)
	}
	if kill, valid := Decode("t.O.U.kill.W", map[string][]string{"Taskd": {"plain"}}, []byte(`"5s"`)); !valid || kill.Kind != Kill {
		t.Errorf("the kill is %+v", kill)
	}
}

func TestAMessageThatCannotBeUsedIsMarkedSo(t *testing.T) {
	marked := map[string][]string{"Taskd": {"plain"}}
	if m, _ := Decode("t.O.U.end.W", nil, []byte(`{"state":"succeeded"}`)); m.Kind != "" || m.Report != nil {
		t.Errorf("an answer of the server counts as %+v", m)
	}
	if m, _ := Decode("t.O.U.end.W", marked, []byte(`{"state":1}`)); m.Kind != End || m.Report != nil {
		t.Errorf("a report that cannot be read is %+v", m)
	}
	if m, _ := Decode("t.O.U.offer.p", marked, []byte(`{"definition":{"sandbox":"strict"}}`)); m.Terms.Unreadable == nil {
		t.Error("an offer with an unknown option would run")
	}
}

func TestAMismatchNamesWhatToUpgrade(t *testing.T) {
	for ofMachine, want := range map[int]string{0: "upgrade taskd on box", Number + 1: "upgrade taskd-hub"} {
		if err := Mismatch(Number, ofMachine, "box"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("for a machine of protocol %d: %v", ofMachine, err)
		}
	}
	if err := Mismatch(Number, Number, "box"); err != nil {
		t.Error(err)
	}
}
