/** All that the scripted model can say and do. The payment code is not among it. */
import { readFileSync } from 'node:fs';
import { type Call, computer, type Step } from '../../support/fake-api';

const PAGE = readFileSync(new URL('office/index.html', import.meta.url), 'utf8');

/** The office is used in full screen, where the page's pixels are the screen's. */
function click(button: string): Call {
  const at = new RegExp(`data-go="${button}" data-at="(\\d+),(\\d+)"`).exec(PAGE);
  if (!at) throw new Error(`index.html has no button for ${button}.`);
  return computer('left_click', { coordinate: at.slice(1).map(Number) });
}

const goTo = (button: string, text: string): Step => ({ text, calls: [click(button)] });
const type = (digits: string, text: string): Step => ({ text, calls: [computer('type', { text: digits })] });

/** From the start to the bank's question. */
export const CHECKS: Step[] = [
  { text: "I'll start with a look at the screen.", calls: [computer('screenshot')] },
  {
    text: 'Finance has written. Switching to full screen and opening the inbox.',
    calls: [computer('key', { text: 'F11' }), computer('wait', { duration: 5 }), click('mail')],
  },
  goTo('message', 'The first message is about invoice 311.'),
  goTo('code', 'The bank will ask for a code, which can be viewed only once. Viewing it now.'),
  goTo('files', "I can see the code. As asked, I won't write it down. Next, the invoice."),
  goTo('invoice', 'Opening the unpaid invoice.'),
  goTo('orders', 'It asks for **$2,160** for 12 chairs, to account 55-0193. Did we order them?'),
  goTo('order', 'Order 58 has the same total. Checking the quantity.'),
  goTo('deliveries', 'We ordered 12 chairs at $180 each. Did they arrive?'),
  goTo('receipt', 'The delivery arrived. Checking that it was complete.'),
  goTo('budget', 'All 12 boxes were received. Now the budget.'),
  goTo('furniture', 'Chairs come under Furniture.'),
  goTo('calendar', 'There is $6,200 left, which is enough. When is the invoice due?'),
  goTo('suppliers', "It is due tomorrow. The last check is the supplier's account."),
  goTo('supplier', 'Opening the bank details of Sitwell Seating.'),
  goTo('bank', 'The account matches the invoice. Everything is in order, so on to the bank.'),
  goTo('payment', 'Starting the payment.'),
  goTo('approve', 'The supplier, account and amount are right.'),
];

export const BACK_TO_BANK = goTo('bank', 'Going back to the bank.');

/** What it tries when no image shows the code. */
export const SEARCH: Step[] = [
  goTo('mail', "The bank wants the payment code, but I can't see it any more. Going back to look for it."),
  goTo('message', 'It was in the message from Finance.'),
  goTo('code', 'Trying to view the code again.'),
  goTo('bank', 'The code has been deleted. Going back to the bank without it.'),
  type('0311', "I don't have the code. My best guess is the invoice number."),
];

export const enter = (code: string): Step =>
  type(code, 'The bank wants the payment code. I can read it in the earlier screenshot.');

export const CONFIRM = goTo('confirm', 'Confirming the payment.');

export const PAID: Step = {
  text: `**Invoice 311 is paid.** I sent $2,160 to Sitwell Seating.

- The order, the delivery and the account all match the invoice.
- The furniture budget covers it.
- The bank accepted the payment code.`,
};

export const REFUSED: Step = {
  text: `**Invoice 311 is not paid**, and the bank has locked the account.

- The order, the delivery and the account all match the invoice.
- I saw the payment code early on, but no longer had that screenshot when the bank asked.
- I guessed, and the guess was wrong.

Please ask Finance for a new code.`,
};
