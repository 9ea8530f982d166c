import {
  ConditionalCheckFailedException,
  DeleteItemCommand,
  DynamoDBClient,
  GetItemCommand,
  type GetItemOutput,
  PutItemCommand,
  type PutItemInput,
} from "@aws-sdk/client-dynamodb";
import type { LockSlot } from "../../locking/lease.js";
import type { AwsAccount, SendOptions } from "./account.js";

type Condition = Pick<PutItemInput, "ConditionExpression" | "ExpressionAttributeValues">;

/** A record's own text serves as its version. */
const atVersion = (version: string | undefined): Condition =>
  version === undefined
    ? { ConditionExpression: "attribute_not_exists(LockID)" }
    : { ConditionExpression: "Info = :info", ExpressionAttributeValues: { ":info": { S: version } } };

/** The DynamoDB table in which Terraform keeps each state's lock and digest. `path` is BUCKET/KEY. */
export class LockTable {
  readonly #client: DynamoDBClient;

  constructor(
    private readonly account: AwsAccount,
    private readonly name: string,
  ) {
    this.#client = new DynamoDBClient(account.clientSettings("dynamodb"));
  }

  slot(path: string, retryMilliseconds: number): LockSlot {
    const [TableName, Key] = [this.name, { LockID: { S: path } }];
    return {
      read: async () => {
        const item = await this.#get(path, retryMilliseconds);
        const text = item?.Info?.S ?? "";
        return item && { text, version: text };
      },
      write: (text, version) => {
        const command = new PutItemCommand({ TableName, Item: { ...Key, Info: { S: text } }, ...atVersion(version) });
        return this.#isDone((options) => this.#client.send(command, options), retryMilliseconds);
      },
      remove: async (version) => {
        const command = new DeleteItemCommand({ TableName, Key, ...atVersion(version) });
        await this.#isDone((options) => this.#client.send(command, options), retryMilliseconds);
      },
    };
  }

  async digest(path: string): Promise<string | undefined> {
    return (await this.#get(`${path}-md5`))?.Digest?.S || undefined;
  }

  /** Terraform refuses a state that does not match its digest, and accepts one that has none. */
  async setDigest(path: string, md5: string | undefined): Promise<void> {
    const [TableName, Key] = [this.name, { LockID: { S: `${path}-md5` } }];
    await this.#isDone((options) =>
      md5 === undefined
        ? this.#client.send(new DeleteItemCommand({ TableName, Key }), options)
        : this.#client.send(new PutItemCommand({ TableName, Item: { ...Key, Digest: { S: md5 } } }), options),
    );
  }

  async #get(id: string, retryMilliseconds?: number): Promise<GetItemOutput["Item"]> {
    const command = new GetItemCommand({ TableName: this.name, Key: { LockID: { S: id } }, ConsistentRead: true });
    return (await this.account.call(this.#place, (options) => this.#client.send(command, options), retryMilliseconds))
      .Item;
  }

  #isDone(send: (options: SendOptions) => Promise<unknown>, retryMilliseconds?: number): Promise<boolean> {
    const attempt = (options: SendOptions): Promise<boolean> =>
      send(options).then(
        () => true,
        (caught: unknown) => (caught instanceof ConditionalCheckFailedException ? false : Promise.reject(caught)),
      );
    return this.account.call(this.#place, attempt, retryMilliseconds);
  }

  get #place(): string {
    return `the DynamoDB table ${this.name}`;
  }
}
