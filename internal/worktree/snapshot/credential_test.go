package snapshot

import (
	"strings"
	"testing"
)

func TestCredentialsAreToldByTheirNames(t *testing.T) {
	for names, want := range map[string]bool{
		".env api/.env.production PROD.ENV id_ed25519 certs/tls.key .aws/config .kube/config client_secret_12.json secrets.yaml gcp-service-account.json .npmrc .Renviron hf_token .openai_api_key": true,
		".env.example id_rsa.pub env.go secrets.py credentials.ts tokenizer.json tokens.json config keyboard.json src/token/lexer.rs ca.pem":                                                        false,
	} {
		for name := range strings.FieldsSeq(names) {
			if hasCredentialName(name) != want {
				t.Errorf("%s: want %t", name, want)
			}
		}
	}
}

func TestAKeyIsToldFromCodeAboutKeys(t *testing.T) {
	const heading = "-----BEGIN " + "PRIVATE KEY-----"
	for text, want := range map[string]bool{heading + "\r\nMIIE": true, `{"private_key": "` + heading + `\nMIIE`: true, `if has("` + heading + `") {`: false} {
		if privateKey().MatchString(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}
