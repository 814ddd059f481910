import type { GateName, Step } from '../state/steps.ts';
import type { Gate } from './gate.ts';
import { install } from './install.ts';
import { proof } from './proof.ts';
import { review } from './review.ts';
import { setup } from './setup.ts';
import { verify } from './verify.ts';

/** They run in the order of `STEPS`. */
export const GATES: Record<GateName, Gate> = { setup, install, verify, proof, review };

/** Nothing for the work itself. */
export const gateOf = ({ step }: { step: Step }): Gate | undefined => (step === 'work' ? undefined : GATES[step]);
