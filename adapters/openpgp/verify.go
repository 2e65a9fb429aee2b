package openpgp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	pgp "github.com/ProtonMail/go-crypto/openpgp/v2"

	"aptriever/domain/release"
	"aptriever/ports"
)

// maxSignatures bounds the hashing that one file can ask for. Debian's releases have three.
const maxSignatures = 32

// policy is the library's, which refuses SHA-1 over a message but not in a key's self-signature.
// Like GnuPG, it lets an old key that does not say what it is for sign.
var policy = &packet.Config{InsecureAllowAllKeyFlagsWhenMissing: true}

// Clearsigned checks an InRelease file. The text has plain line feeds, and none after its last line.
func (k *Keyring) Clearsigned(file []byte) ([]byte, error) {
	text, signature, err := release.SplitClearsigned(file)
	if err != nil {
		return nil, bad(err)
	}
	if err := k.Detached(text, signature); err != nil {
		return nil, err
	}
	return text, nil
}

// Detached checks a file against its signatures. If they are merely worthless, being weak or by expired or
// revoked keys, the verdict is ports.ErrUnknownKey: the keyring may be out of date, and nobody has forged anything.
func (k *Keyring) Detached(text, signature []byte) error {
	if len(signature) > 0 && signature[0]&0x80 != 0 { // every binary packet starts so
		return fmt.Errorf("%w that counts: apt takes no signature without armour", ports.ErrUnknownKey)
	}
	signatures, err := readSignatures(signature)
	if err != nil {
		return bad(err)
	}
	verdict := ports.ErrUnknownKey
	for _, sig := range signatures {
		signers := k.signers(sig)
		if len(signers) == 0 {
			continue
		}
		if signers = slices.DeleteFunc(signers, func(s signer) bool { return !s.signed(text, sig) }); len(signers) == 0 {
			return bad(fmt.Errorf("the text is not what key %016X signed", *sig.IssuerKeyId))
		}
		if verdict != nil {
			verdict = k.worth(sig, signers)
		}
	}
	return verdict
}

func bad(reason error) error { return fmt.Errorf("%w: %w", ports.ErrBadSignature, reason) }

func readSignatures(data []byte) ([]*packet.Signature, error) {
	packets, outside, err := dearmour(data, pgp.SignatureType)
	switch {
	case err != nil:
		return nil, err
	case len(packets) == 0:
		return nil, errNoSignature
	case outside:
		return nil, errOutside
	}
	return parseSignatures(packets)
}

// parseSignatures leaves out those of unknown kinds, which may stand beside a good one.
func parseSignatures(packets []byte) (signatures []*packet.Signature, err error) {
	r := bytes.NewReader(packets)
	for range maxSignatures {
		p, err := packet.Read(r)
		sig, isSignature := p.(*packet.Signature)
		_, unknownKind := errors.AsType[pgperrors.UnsupportedError](err)
		switch {
		case unknownKind:
		case err != nil:
			return nil, err
		case !isSignature:
			return nil, errOutside
		default:
			signatures = append(signatures, sig)
		}
		if r.Len() == 0 {
			return signatures, nil
		}
	}
	return nil, fmt.Errorf("there are more than %d signatures", maxSignatures)
}

// A signer is a key or subkey, with the certificate that holds it.
type signer struct {
	owner *pgp.Entity
	key   *packet.PublicKey
}

// signers gives the keys that a signature names. A keyring may hold one twice, as before and after a renewal.
func (k *Keyring) signers(sig *packet.Signature) (signers []signer) {
	for _, owner := range k.keys {
		signers = append(signers, signer{owner, owner.PrimaryKey})
		for _, subkey := range owner.Subkeys {
			signers = append(signers, signer{owner, subkey.PublicKey})
		}
	}
	return slices.DeleteFunc(signers, func(s signer) bool { return sig.IssuerKeyId == nil || s.key.KeyId != *sig.IssuerKeyId })
}

// signed does only the mathematics, which the library's own verdict does not tell from its policy.
func (s signer) signed(text []byte, sig *packet.Signature) bool {
	hash, err := sig.PrepareVerify()
	if err != nil || sig.SigType != packet.SigTypeBinary && sig.SigType != packet.SigTypeText {
		return false
	}
	var w io.Writer = hash
	if sig.SigType == packet.SigTypeText {
		w = pgp.NewCanonicalTextHash(hash)
	}
	_, err = w.Write(text)
	return err == nil && s.key.VerifySignature(hash, sig) == nil
}

// worth says why a true signature does not count, or nil if it does.
func (k *Keyring) worth(sig *packet.Signature, signers []signer) error {
	now := time.Now()
	if sig.CreationTime.After(now) { // apt ignores a clock that is behind the signer's
		now = sig.CreationTime
	}
	var flaw string
	switch {
	case policy.RejectMessageHashAlgorithm(sig.Hash):
		flaw = "used the weak digest " + sig.Hash.String()
	case sig.SigExpired(now):
		flaw = "made a signature that has expired"
	case slices.ContainsFunc(sig.Notations, func(n *packet.Notation) bool { return n.IsCritical }):
		flaw = "made a signature with an unknown condition"
	case !k.anyUsable(signers, now):
		flaw = "has expired, is revoked or is too weak"
	default:
		return nil
	}
	return fmt.Errorf("%w that counts: key %016X %s", ports.ErrUnknownKey, *sig.IssuerKeyId, flaw)
}

// anyUsable judges keys as they are now, like apt. The library would judge them as they were when they signed.
func (k *Keyring) anyUsable(signers []signer, now time.Time) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.ContainsFunc(signers, func(s signer) bool {
		_, usable := s.owner.SigningKeyById(now, s.key.KeyId, policy)
		return usable
	})
}
